#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>

#include "table_layout.hpp"

namespace ganglion {

namespace {

class delimited_table final : public table {
public:
  delimited_table(layout given, records cells, std::vector<std::size_t> rows, file_dialect dialect)
      : dialect_(std::move(dialect)), cells_(std::move(cells)), rows_(std::move(rows)) {
    given.rows = rows_.size();
    given.is_exact = dialect_.is_strict;
    mutable_shape() = std::move(given);
  }

  void keep_rows(std::span<const std::size_t> rows) override { keep_among(rows_, rows); }

  std::vector<float> take_numbers(std::span<const std::size_t> columns) override {
    const number_style style = find_style(columns);
    std::vector<float> numbers;
    numbers.reserve(rows_.size() * columns.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (const std::size_t column : columns) {
        numbers.push_back(static_cast<float>(number_at(row, column, style)));
      }
    }
    return numbers;
  }

  std::optional<std::vector<double>> try_numbers(std::size_t column) const override {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      if (!looks_numeric(cell(row, column)) && !is_missing(cell(row, column))) {
        return std::nullopt;
      }
    }
    const number_style style = find_style({&column, 1});
    std::vector<double> numbers;
    numbers.reserve(rows_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      numbers.push_back(number_at(row, column, style));
    }
    return numbers;
  }

  std::string text(std::size_t row, std::size_t column) const override {
    return std::string(cell(row, column));
  }

  std::string place(std::size_t row) const override {
    return fmt::format("{}:{}", shape().name, cells_.line(rows_[row]));
  }

private:
  struct cell_position {
    std::size_t row;
    std::size_t column;
  };

  /// The numbers that have a point, or those that have a comma.
  struct mark_use {
    std::optional<cell_position> first;
    bool is_surely_decimal = false;
  };

  std::string_view cell(std::size_t row, std::size_t column) const {
    return cells_.cell(rows_[row], column);
  }

  mark_use find_use(char mark, std::span<const std::size_t> columns) const {
    mark_use use;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      for (const std::size_t column : columns) {
        const auto text = cell(row, column);
        if (text.find(mark) != std::string_view::npos && parse_number(text, {mark})) {
          use.first = use.first.value_or(cell_position{row, column});
          if (!could_be_thousands(text, mark)) {
            use.is_surely_decimal = true;
            return use;
          }
        }
      }
    }
    return use;
  }

  number_style find_style(std::span<const std::size_t> columns) const {
    if (dialect_.decimal || dialect_.thousands) {
      return {dialect_.decimal.value_or(dialect_.thousands == '.' ? ',' : '.'), dialect_.thousands};
    }
    const mark_use comma = find_use(',', columns);
    const mark_use point = find_use('.', columns);
    if (point.is_surely_decimal || comma.is_surely_decimal) {
      return {point.is_surely_decimal ? '.' : ','};
    }
    // Spreadsheets use semicolons where a point separates thousands.
    const char mark = comma.first ? ',' : '.';
    const auto doubtful = comma.first || cells_.separator() != ';' ? comma.first : point.first;
    if (doubtful && !find_use(mark, data_columns()).is_surely_decimal) {
      refuse(doubtful->row, doubtful->column,
             fmt::format("in {} the '{}' could mark decimals or thousands; set decimal = \"{}\" or "
                         "thousands = \"{}\" {}",
                         excerpt(cell(doubtful->row, doubtful->column)), mark, mark, mark,
                         dialect_.keys_place));
    }
    return {mark};
  }

  double number_at(std::size_t row, std::size_t column, const number_style& style) const {
    const auto text = cell(row, column);
    auto number = parse_number(text, style);
    number = number ? number : parse_truth(text);
    if (number && std::isinf(static_cast<float>(*number))) {
      refuse(row, column,
             excerpt(text) + " is infinite, or too large for a 32-bit float; mend or remove it");
    }
    if (!number && !is_missing(text)) {
      refuse_text(row, column, style);
    }
    return number.value_or(NAN);
  }

  [[noreturn]] void refuse_text(std::size_t row, std::size_t column,
                                const number_style& style) const {
    const auto text = cell(row, column);
    if (looks_numeric(text)) {
      refuse(row, column,
             fmt::format("{} is no number where '{}' marks decimals; mend it, or set decimal and "
                         "thousands {}",
                         excerpt(text), style.decimal, dialect_.keys_place));
    }
    const bool is_alone = std::ranges::any_of(
        rows_, [&](std::size_t record) { return looks_numeric(cells_.cell(record, column)); });
    const bool is_data = dialect_.use == table_use::rows && dialect_.keys_place == "in [data]";
    std::string remedy = "mend it";
    if (rows_.size() == 1 && !cells_.has_number(rows_.front())) {
      remedy = "the file has no rows below this line";
    } else if (row == 0 && (is_alone || !is_data)) {
      remedy += ", or set header = true or skip " + dialect_.keys_place;
    } else if (is_data) {
      remedy =
          is_alone
              ? "mend it, or list the column under categories in [data]"
              : "name the column as the label in [data], or list it under ignore or categories";
    }
    refuse(row, column, fmt::format("{} is not a number; {}", excerpt(text), remedy));
  }

  file_dialect dialect_;
  records cells_;
  std::vector<std::size_t> rows_;
};

}  // namespace

std::unique_ptr<table> make_text_table(table::layout shape, records cells,
                                       const file_dialect& dialect) {
  std::vector<std::size_t> rows(cells.count());
  std::iota(rows.begin(), rows.end(), 0);
  return std::make_unique<delimited_table>(std::move(shape), std::move(cells), std::move(rows),
                                           dialect);
}

std::unique_ptr<table> read_delimited(const std::string& name, records cells,
                                      const file_dialect& dialect) {
  table_layout found = find_layout(cells, name, dialect);
  table::layout shape{.name = name,
                      .cols = found.width,
                      .column_names = std::move(found.names),
                      .idle_columns = std::move(found.idle_columns),
                      .notes = std::move(found.notes),
                      .aliases = std::move(found.aliases)};
  const auto& empty = cells.lines_of_empty_cells();
  // Right below a header, it is the first row that is missing.
  const std::size_t first = found.rows.front();
  const auto gap = std::ranges::upper_bound(
      empty, cells.line(shape.column_names.empty() || first == 0 ? first : first - 1));
  if (gap != empty.end() && *gap < cells.line(found.rows.back())) {
    shape.gap = *gap;
  }
  return std::make_unique<delimited_table>(std::move(shape), std::move(cells),
                                           std::move(found.rows), dialect);
}

}  // namespace ganglion
