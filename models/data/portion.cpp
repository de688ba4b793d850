#include "data/portion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/categories.hpp>
#include <ganglion/io/numbers.hpp>

namespace ganglion {

portion portion::select(std::span<const std::size_t> rows) const {
  portion chosen{{rows.size(), inputs.cols}, labels.select(rows)};
  chosen.inputs.values.reserve(rows.size() * inputs.cols);
  for (const std::size_t row : rows) {
    chosen.positions.push_back(positions.empty() ? row : positions[row]);
    chosen.inputs.values.insert(chosen.inputs.values.end(), inputs.row(row).begin(),
                                inputs.row(row).end());
  }
  return chosen;
}

namespace {

/// Where a portion's labels are.
struct label_place {
  const table* file;
  std::vector<std::size_t> columns;
  std::size_t first_row = 0;
};

/// A column of words gives no sign of its header, but one line too many that never recurs does.
bool starts_with_header(const table& file, std::size_t column, std::size_t rows) {
  if (file.shape().rows != rows + 1 || !file.shape().column_names.empty() ||
      file.try_numbers(column)) {
    return false;
  }
  for (std::size_t row = 1; row <= rows; ++row) {
    if (file.text(row, column) == file.text(0, column)) {
      return false;
    }
  }
  return true;
}

label_place locate_labels(const table& labels, const table& inputs) {
  const std::size_t rows = inputs.shape().rows;
  label_place place{&labels, labels.data_columns()};
  place.first_row =
      place.columns.size() == 1 && starts_with_header(labels, place.columns[0], rows) ? 1 : 0;
  if (labels.shape().rows != place.first_row + rows) {
    labels.refuse(fmt::format("it has {}, but {} has {}; give a label for each row",
                              counted(labels.shape().rows, "label"), inputs.shape().name,
                              counted(rows, "row")));
  }
  return place;
}

/// The rows that are to be kept.
std::vector<std::size_t> screen_rows(const portion& read, const table& file,
                                     std::span<const std::size_t> columns,
                                     const label_place& labels, missing_policy missing) {
  const auto is_nan = [](float value) { return std::isnan(value); };
  std::vector<std::size_t> kept;
  for (std::size_t row = 0; row < read.inputs.rows; ++row) {
    const auto values = read.inputs.row(row);
    const bool lacks_input = std::ranges::count_if(values, is_nan) > 0;
    const bool lacks_label = !read.labels.texts.empty() && read.labels.texts[row].empty();
    if (lacks_input && missing == missing_policy::error) {
      file.refuse(
          row, columns[std::ranges::find_if(values, is_nan) - values.begin()],
          R"(the value is missing; fill it in, or set missing = "drop" or "mean" in [data])");
    }
    if (lacks_label && missing != missing_policy::drop) {
      labels.file->refuse(labels.first_row + row, labels.columns.front(),
                          R"(the label is missing; fill it in, or set missing = "drop" in [data])");
    }
    if (missing != missing_policy::drop || (!lacks_input && !lacks_label)) {
      kept.push_back(row);
    }
  }
  return kept;
}

/// Timestamps and the like differ only in digits that a float does not keep.
void note_rounding(const table& file, std::size_t column, std::vector<std::string>& notes) {
  constexpr double large_min = 1e5;  // Spares reading every column twice.
  const bool is_large = std::abs(parse_number(file.text(0, column)).value_or(0)) > large_min;
  const auto numbers = is_large ? file.try_numbers(column) : std::nullopt;
  if (!numbers) {
    return;
  }
  double least = INFINITY;
  double most = -INFINITY;
  double error = 0;
  for (const double number : *numbers) {  // A missing value changes none of them.
    least = std::min(least, number);
    most = std::max(most, number);
    error = std::max(error, std::abs(number - static_cast<float>(number)));
  }
  if (most > least && error > (most - least) / 1000) {
    notes.push_back(fmt::format(
        "{}: {} spans {:g}, but a 32-bit float rounds it by up to {:g}; subtract its least value",
        file.shape().name, file.column_label(column), most - least, error));
  }
}

}  // namespace

portion read_portion(table& file, const column_roles& roles, const portion_request& request,
                     std::vector<std::string>& notes) {
  std::ranges::copy(file.shape().notes, std::back_inserter(notes));
  std::unique_ptr<table> label_file;
  label_place place{&file, roles.labels};
  if (request.label_file != nullptr) {
    const file_dialect& rows = request.dialect;
    label_file =
        read_table(find_source(*request.label_file, {.use = table_use::labels,
                                                     .encoding = rows.encoding,
                                                     .decimal = rows.decimal,
                                                     .comment = rows.comment,
                                                     .finds_row_numbers = rows.finds_row_numbers,
                                                     .is_strict = rows.is_strict}));
    place = locate_labels(*label_file, file);
  }
  portion read{.labels = read_labels(*place.file, place.columns, place.first_row)};
  for (const std::size_t column : roles.inputs) {
    note_rounding(file, column, notes);
  }
  const std::vector<std::size_t> columns = roles.input_columns();
  read.inputs = {file.shape().rows, columns.size(), take_inputs(file, roles, notes)};

  auto kept = screen_rows(read, file, columns, place, request.missing);
  if (kept.size() == read.inputs.rows) {
    read.positions = std::move(kept);
    return read;
  }
  if (kept.empty()) {
    file.refuse("every row has a missing value; add the empty columns to ignore in [data]");
  }
  notes.push_back(fmt::format("{}: dropped {} with missing values", file.shape().name,
                              counted(read.inputs.rows - kept.size(), "row")));
  return read.select(kept);
}

}  // namespace ganglion
