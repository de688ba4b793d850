#pragma once

#include <map>
#include <span>

#include <ganglion/io/dialect.hpp>

namespace ganglion {

/// The rows and columns of one file, whatever its format.
class table {
public:
  struct layout {
    std::string name;  ///< Of the file.
    std::size_t rows = 0;
    std::size_t cols = 0;
    std::vector<std::string> column_names;  ///< Empty without a header.
    std::vector<std::size_t> row_shape;     ///< If the format tells it.
    std::size_t target_cols = 0;            ///< How many of the last columns the format calls so.
    std::vector<std::size_t> idle_columns;  ///< Empty ones and row numbers: no data unless chosen.
    std::vector<std::string> notes;
    std::vector<std::size_t> id_columns;  ///< The idle ones that a name such as "id" gave away.
    std::vector<std::size_t> nominal_columns;  ///< Those that the format declares to be categories.
    /// Under a header of several rows, what else each column may be called.
    std::multimap<std::string, std::size_t> aliases;
    bool is_exact = true;  ///< Whether `text` tells apart whole numbers that a double would merge.
    std::optional<std::size_t> gap;  ///< The first line of empty cells that has a row after it.
  };

  virtual ~table() = default;

  const layout& shape() const { return layout_; }

  /// The chosen columns, row by row, with NaN where a value is missing. Throws `input_error` for a
  /// cell that is neither. It may use the table up, so call it last.
  virtual std::vector<float> take_numbers(std::span<const std::size_t> columns) = 0;
  /// The same, if every cell is a number or missing. Otherwise nothing.
  virtual std::optional<std::vector<double>> try_numbers(std::size_t column) const = 0;
  virtual std::string text(std::size_t row, std::size_t column) const = 0;
  /// Such as "iris.csv:12".
  virtual std::string place(std::size_t row) const = 0;

  /// Drops the other rows. `rows` must rise.
  virtual void keep_rows(std::span<const std::size_t> rows) = 0;
  /// Makes the columns idle that only number the rows, and have a name that says so.
  void find_row_numbers();
  /// The same for the `step` and `time` of what the recorder has written.
  void find_recording();

  /// Where a row is known by its position, a gap could be a row or none. Throws `input_error`.
  void require_no_gap() const;

  /// Such as "column 3 ('width')".
  std::string column_label(std::size_t column) const;
  /// Those that are not idle.
  std::vector<std::size_t> data_columns() const;
  [[noreturn]] void refuse(std::string_view why) const;
  [[noreturn]] void refuse(std::size_t row, std::size_t column, std::string_view why) const;

protected:
  [[noreturn]] void refuse_infinite(std::size_t row, std::size_t column) const;
  layout& mutable_shape() { return layout_; }
  /// `keep_rows`, for a table that lists where its rows are.
  void keep_among(std::vector<std::size_t>& places, std::span<const std::size_t> rows) {
    for (std::size_t index = 0; index < rows.size(); ++index) {
      places[index] = places[rows[index]];
    }
    places.resize(layout_.rows = rows.size());
  }

private:
  layout layout_;
};

/// `take_numbers`, where a missing value is an error too.
std::vector<float> take_complete_numbers(table& file, std::span<const std::size_t> columns);

/// Reads a file, telling its format from its content, or an inline list. It has at least one cell.
std::unique_ptr<table> read_table(const table_source& source);

/// The two halves of that, for a caller that knows more formats: a table, or else a file's text.
struct opened_source {
  std::unique_ptr<table> rows;
  std::string name;
  std::string text;
  const setting* sparse = nullptr;  ///< In place of both, a sparse array.
  bool has_header = false;          ///< For certain, as the text of a DataFrame has.
};
opened_source open_source(const table_source& source);
std::unique_ptr<table> parse_table(const opened_source& file, const file_dialect& dialect);

}  // namespace ganglion
