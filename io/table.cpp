#include <ganglion/io/table.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

#include "matrix_market.hpp"

namespace ganglion {

namespace {

/// Such as "id", "Index", "PassengerId" or "patient_id", but not "acid".
bool names_an_id(std::string_view name) {
  constexpr std::array<std::string_view, 8> keys{"id",        "index",    "idx",       "rowid",
                                                 "rownumber", "rowindex", "unnamed:0", "#"};
  if (std::ranges::count(keys, name_key(name)) > 0) {
    return true;
  }
  if (name.size() < 3 || name_key(name.substr(name.size() - 2)) != "id") {
    return false;
  }
  const char before = name[name.size() - 3];
  return std::string_view(" _-.").find(before) != std::string_view::npos ||
         (before >= 'a' && before <= 'z' && name[name.size() - 2] == 'I');
}

/// Rows may have been shuffled or picked, so their numbers need not run on.
bool tells_rows_apart(const table& file, std::size_t column) {
  std::unordered_set<std::string> seen;
  for (std::size_t row = 0; row < file.shape().rows; ++row) {
    const std::string text = file.text(row, column);
    const double number = parse_number(text).value_or(parse_number(text, {','}).value_or(0));
    if (text.empty() || number != std::floor(number) || !seen.insert(text).second) {
      return false;
    }
  }
  return true;
}

}  // namespace

void table::find_row_numbers() {
  for (const std::size_t column :
       layout_.column_names.empty() ? std::vector<std::size_t>() : data_columns()) {
    if (layout_.idle_columns.size() + 1 < layout_.cols &&
        names_an_id(layout_.column_names[column]) && tells_rows_apart(*this, column)) {
      layout_.id_columns.push_back(column);
      layout_.idle_columns.push_back(column);
    }
  }
  std::ranges::sort(layout_.idle_columns);
}

void table::find_recording() {
  const auto& names = layout_.column_names;
  const std::size_t moments = names.size() > 1 && names[1] == "time" ? 2 : 1;
  const auto names_a_cell = [](const std::string& name) {
    return name.ends_with(']') && name.find('.') < name.rfind('[');
  };
  if (names.size() > moments && names[0] == "step" &&
      std::ranges::all_of(std::span(names).subspan(moments), names_a_cell)) {
    layout_.idle_columns.resize(moments);
    std::iota(layout_.idle_columns.begin(), layout_.idle_columns.end(), 0);
  }
}

void table::require_no_gap() const {
  if (layout_.gap) {
    throw input_error(
        fmt::format("{}:{}: this line's cells are empty; fill them in, or remove the line",
                    layout_.name, *layout_.gap));
  }
}

std::string table::column_label(std::size_t column) const {
  const auto& names = layout_.column_names;
  const bool is_named = !names.empty() && !names[column].empty();
  return fmt::format("column {}{}", column + 1,
                     is_named ? " (" + excerpt(names[column]) + ")" : "");
}

std::vector<std::size_t> table::data_columns() const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < layout_.cols; ++column) {
    if (!std::ranges::binary_search(layout_.idle_columns, column)) {
      columns.push_back(column);
    }
  }
  return columns;
}

void table::refuse(std::string_view why) const {
  throw input_error(fmt::format("{}: {}", layout_.name, why));
}

void table::refuse(std::size_t row, std::size_t column, std::string_view why) const {
  throw input_error(fmt::format("{}: {}: {}", place(row), column_label(column), why));
}

void table::refuse_infinite(std::size_t row, std::size_t column) const {
  refuse(row, column, "the value is infinite, or too large for a 32-bit float; mend or remove it");
}

std::vector<float> take_complete_numbers(table& file, std::span<const std::size_t> columns) {
  auto numbers = file.take_numbers(columns);
  const auto missing = std::ranges::find_if(numbers, [](float value) { return std::isnan(value); });
  if (missing != numbers.end()) {
    const std::size_t index = missing - numbers.begin();
    file.refuse(index / columns.size(), columns[index % columns.size()],
                "the value is missing; fill it in");
  }
  return numbers;
}

opened_source open_source(const table_source& source) {
  const file_dialect& dialect = source.dialect;
  if (source.rows->is_array()) {
    return source.rows->as_array().is_sparse ? opened_source{.sparse = source.rows}
                                             : opened_source{read_memory(*source.rows)};
  }
  if (source.rows->carried_file()) {
    return {nullptr, source.rows->place(), source.rows->file_contents(), nullptr, true};
  }
  if (source.rows->is_list()) {
    return {read_inline(*source.rows, dialect.is_strict)};
  }
  input_file file(source.rows->as_file(), dialect.is_strict);
  if (looks_like_npy(file.start())) {
    return {read_npy(file)};
  }
  if (looks_like_idx(file.start())) {
    return {read_idx(file)};
  }
  if (auto recorded = file.start().starts_with("PK") ? try_read_recorded_archive(file) : nullptr) {
    return {std::move(recorded)};
  }
  if (file.start().starts_with("PK\3\4") || file.start().starts_with("\xD0\xCF\x11\xE0")) {
    file.refuse("it is a workbook or an archive; save the table as CSV, or the array as .npy");
  }
  return {nullptr, file.name(), decode(file.read_rest(), dialect, file.name())};
}

std::unique_ptr<table> parse_table(const opened_source& file, const file_dialect& dialect) {
  const auto is = [&](file_format format, bool (*looks_so)(std::string_view)) {
    return dialect.format == format ||
           (dialect.format == file_format::automatic && looks_so(file.text));
  };
  if (file.sparse != nullptr) {
    return read_memory(*file.sparse);
  }
  if (file.has_header && !dialect.header) {
    file_dialect known = dialect;
    known.header = true;
    return read_delimited(file.name, split_records(file.text, known), known);
  }
  if (is(file_format::arff, looks_like_arff)) {
    return read_arff(file.name, file.text, dialect);
  }
  if (is(file_format::lrn, looks_like_lrn)) {
    return read_lrn(file.name, file.text, dialect);
  }
  if (is(file_format::matrix_market, looks_like_matrix_market)) {
    return as_dense(read_matrix_market(file.name, file.text));
  }
  const bool is_said_to_be_delimited = dialect.separator || dialect.header || dialect.skip > 0 ||
                                       dialect.format == file_format::delimited;
  if (dialect.format == file_format::fann || !is_said_to_be_delimited) {
    if (auto fann = try_read_fann(file.name, file.text, dialect)) {
      return fann;
    }
  }
  return read_delimited(file.name, split_records(file.text, dialect), dialect);
}

std::unique_ptr<table> read_table(const table_source& source) {
  opened_source file = open_source(source);
  std::unique_ptr<table> rows =
      file.rows ? std::move(file.rows) : parse_table(file, source.dialect);
  if (source.dialect.finds_row_numbers) {
    rows->find_recording();
  }
  if (source.dialect.finds_row_numbers && source.dialect.use != table_use::numbers) {
    rows->find_row_numbers();
  }
  return rows;
}

}  // namespace ganglion
