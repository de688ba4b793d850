#include <numeric>

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>

namespace ganglion {

namespace {

/// Rows that are written in the experiment itself. A list of bare values is one column.
class inline_table final : public table {
public:
  inline_table(const setting& rows, bool is_exact) : all_(&rows.as_list()), rows_(all_->size()) {
    if (all_->empty() || width_of(all_->front()) == 0) {
      rows.refuse("the list is empty; write rows such as [[0, 1], [1, 0]]");
    }
    mutable_shape() = {.name = rows.place(),
                       .rows = all_->size(),
                       .cols = width_of(all_->front()),
                       .is_exact = is_exact};
    std::iota(rows_.begin(), rows_.end(), 0);
    for (const setting& row : *all_) {
      if (width_of(row) != shape().cols) {
        row.refuse(fmt::format("row {} has {}, but the first has {}", &row - all_->data() + 1,
                               counted(width_of(row), "value"), shape().cols));
      }
    }
  }

  std::vector<float> take_numbers(std::span<const std::size_t> columns) override {
    std::vector<float> numbers;
    for (std::size_t row = 0; row < shape().rows; ++row) {
      for (const std::size_t column : columns) {
        const setting& cell = at(row, column);
        numbers.push_back(cell.is_flag() ? static_cast<float>(cell.as_flag())
                                         : static_cast<float>(cell.as_real()));
      }
    }
    return numbers;
  }

  std::optional<std::vector<double>> try_numbers(std::size_t column) const override {
    std::vector<double> numbers;
    for (std::size_t row = 0; row < shape().rows; ++row) {
      if (!at(row, column).is_number()) {
        return std::nullopt;
      }
      numbers.push_back(at(row, column).as_real());
    }
    return numbers;
  }

  std::string text(std::size_t row, std::size_t column) const override {
    const setting& cell = at(row, column);
    if (cell.is_flag() || (cell.is_integer() && shape().is_exact)) {
      return cell.describe();
    }
    return cell.is_number() ? fmt::format("{}", cell.as_real()) : cell.as_text();
  }

  std::string place(std::size_t row) const override {
    return fmt::format("{}: row {}", (*all_)[rows_[row]].place(), rows_[row] + 1);
  }

  void keep_rows(std::span<const std::size_t> rows) override { keep_among(rows_, rows); }

private:
  static std::size_t width_of(const setting& row) {
    return row.is_list() ? row.as_list().size() : 1;
  }

  const setting& at(std::size_t row, std::size_t column) const {
    const setting& cells = (*all_)[rows_[row]];
    return cells.is_list() ? cells.as_list()[column] : cells;
  }

  const std::vector<setting>* all_;
  std::vector<std::size_t> rows_;
};

}  // namespace

std::unique_ptr<table> read_inline(const setting& rows, bool is_exact) {
  return std::make_unique<inline_table>(rows, is_exact);
}

}  // namespace ganglion
