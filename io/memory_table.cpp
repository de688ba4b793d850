#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ganglion/io/formats.hpp>

#include "matrix_market.hpp"

namespace ganglion {

namespace {

/// Reads an array where it lies, so doubles and large integers keep their digits.
class memory_table final : public table {
public:
  memory_table(const number_array& source, std::string name) : source_(&source) {
    const std::size_t rows = source.shape.front();
    mutable_shape() = {.name = std::move(name),
                       .rows = rows,
                       .cols = source.value_count() / rows,
                       .row_shape = {source.shape.begin() + 1, source.shape.end()}};
  }

  std::vector<float> take_numbers(std::span<const std::size_t> columns) override {
    std::vector<float> chosen(shape().rows * columns.size());
    std::visit(
        [&, next = chosen.begin()](const auto& values) mutable {
          for (std::size_t row = 0; row < shape().rows; ++row) {
            for (const std::size_t column : columns) {
              *next++ = checked(static_cast<float>(values[index_at(row, column)]), row, column);
            }
          }
        },
        source_->values);
    return chosen;
  }

  std::optional<std::vector<double>> try_numbers(std::size_t column) const override {
    std::vector<double> numbers;
    for (std::size_t row = 0; row < shape().rows; ++row) {
      checked(static_cast<float>(numbers.emplace_back(source_->at(index_at(row, column)))), row,
              column);
    }
    return numbers;
  }

  std::string text(std::size_t row, std::size_t column) const override {
    const std::size_t index = index_at(row, column);
    return std::isnan(source_->at(index))
               ? ""
               : std::visit([&](const auto& values) { return fmt::to_string(values[index]); },
                            source_->values);
  }

  std::string place(std::size_t row) const override {
    return fmt::format("{}: row {}", shape().name, row + 1);
  }

  void keep_rows(std::span<const std::size_t> /*rows*/) override {
    refuse("an array has no names for its columns, by which to choose rows");
  }

private:
  std::size_t index_at(std::size_t row, std::size_t column) const {
    return row * shape().cols + column;
  }

  float checked(float value, std::size_t row, std::size_t column) const {
    if (std::isinf(value)) {
      refuse_infinite(row, column);
    }
    return value;
  }

  const number_array* source_;
};

}  // namespace

sparse_matrix entries_of(const setting& given) {
  const number_array& source = given.as_array();
  sparse_matrix result{given.place(), source.shape[0], source.shape[1]};
  result.entries.reserve(source.cells.size());
  for (const auto [row, col] : source.cells) {
    const auto value = static_cast<float>(source.at(result.entries.size()));
    if (!std::isfinite(value)) {
      given.refuse(fmt::format("the value at [{}, {}] is no finite 32-bit float", row, col));
    }
    result.entries.push_back({row, col, value});
  }
  return result;
}

std::unique_ptr<table> read_memory(const setting& given) {
  const number_array& source = given.as_array();
  if (std::ranges::count(source.shape, 0U) > 0) {
    given.refuse("this array has no rows or no columns");
  }
  return source.is_sparse ? as_dense(entries_of(given))
                          : std::make_unique<memory_table>(source, given.place());
}

}  // namespace ganglion
