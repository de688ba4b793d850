#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ganglion/io/formats.hpp>

namespace ganglion {

namespace {

class array_table final : public table {
public:
  array_table(layout given, std::vector<float> values, std::vector<std::size_t> lines,
              exact_values exact)
      : values_(std::move(values)), lines_(std::move(lines)), exact_(std::move(exact)) {
    mutable_shape() = std::move(given);
  }

  std::vector<float> take_numbers(std::span<const std::size_t> columns) override {
    std::vector<float> chosen;
    if (columns.size() == shape().cols && std::ranges::is_sorted(columns)) {
      chosen = std::move(values_);
    } else {
      chosen.reserve(shape().rows * columns.size());
      for (std::size_t row = 0; row < shape().rows; ++row) {
        for (const std::size_t column : columns) {
          chosen.push_back(at(row, column));
        }
      }
    }
    const auto infinite = std::ranges::find_if(chosen, [](float x) { return std::isinf(x); });
    if (infinite != chosen.end()) {
      const std::size_t index = infinite - chosen.begin();
      refuse_infinite(index / columns.size(), columns[index % columns.size()]);
    }
    return chosen;
  }

  std::optional<std::vector<double>> try_numbers(std::size_t column) const override {
    std::vector<double> numbers;
    for (std::size_t row = 0; row < shape().rows; ++row) {
      if (std::isinf(numbers.emplace_back(at(row, column)))) {
        refuse_infinite(row, column);
      }
      numbers.back() = static_cast<double>(exact_at(row, column).value_or(numbers.back()));
    }
    return numbers;
  }

  std::string text(std::size_t row, std::size_t column) const override {
    if (const auto whole = exact_at(row, column)) {
      return fmt::format("{:.0f}", *whole);
    }
    return std::isnan(at(row, column)) ? "" : fmt::format("{}", at(row, column));
  }

  std::string place(std::size_t row) const override {
    return lines_.empty() ? fmt::format("{}: row {}", shape().name, row + 1)
                          : fmt::format("{}:{}", shape().name, lines_[row]);
  }

  void keep_rows(std::span<const std::size_t> /*rows*/) override {
    refuse("it has no names for its columns, by which to choose rows; save it as CSV");
  }

private:
  std::optional<long double> exact_at(std::size_t row, std::size_t column) const {
    const auto found = exact_.find(row * shape().cols + column);
    return found != exact_.end() ? std::optional(found->second) : std::nullopt;
  }

  float at(std::size_t row, std::size_t column) const {
    return values_[row * shape().cols + column];
  }

  std::vector<float> values_;
  std::vector<std::size_t> lines_;
  exact_values exact_;
};

}  // namespace

std::unique_ptr<table> make_array_table(table::layout shape, std::vector<float> values,
                                        std::vector<std::size_t> lines, exact_values exact) {
  return std::make_unique<array_table>(std::move(shape), std::move(values), std::move(lines),
                                       std::move(exact));
}

}  // namespace ganglion
