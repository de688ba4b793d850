#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ganglion/io/table.hpp>

namespace ganglion {

/// Delimited text, cut into records of trimmed cells. Records without any text are left out.
class records {
public:
  /// Stops at a quote that is out of place, or after `count_max` records.
  records(std::string_view text, char separator, const file_dialect& dialect,
          std::size_t count_max = SIZE_MAX);
  /// Empty, for a reader of another format to `add` to.
  records() = default;

  void add(std::size_t line, std::span<const std::string_view> cells);

  std::size_t count() const { return lines_.size(); }
  std::size_t width(std::size_t record) const {
    return first_cells_[record + 1] - first_cells_[record];
  }
  /// Empty beyond the record's end.
  std::string_view cell(std::size_t record, std::size_t column) const;
  std::size_t line(std::size_t record) const { return lines_[record]; }
  /// The width of the record without the empty cells at its end.
  std::size_t filled_width(std::size_t record) const;

  bool has_number(std::size_t record) const;

  char separator() const { return separator_; }
  /// The width that accounts for the most cells, in the records that hold numbers if any do.
  std::size_t usual_width() const;
  std::optional<std::size_t> bad_quote_line() const { return bad_quote_line_; }

  /// Those that have separators or quotes, but no text.
  const std::vector<std::size_t>& lines_of_empty_cells() const { return empty_lines_; }

  struct comment {
    std::size_t line;
    std::string text;  ///< Without its mark.
  };
  /// The first thousand.
  const std::vector<comment>& comments() const { return comments_; }
  /// The cells that a comment would have.
  std::vector<std::string> cells_of(const comment& remark) const;

private:
  void add_cell(const char* text, std::size_t size);
  void end_record();
  void close_up_tabs();

  char separator_ = ',';
  std::vector<comment> comments_;
  std::string text_;
  std::vector<std::size_t> cell_starts_{0};
  std::vector<std::size_t> first_cells_{0};
  std::vector<std::size_t> lines_;
  std::vector<std::size_t> empty_lines_;
  std::size_t record_line_ = 0;  ///< 0 between records.
  std::optional<std::size_t> bad_quote_line_;
};

/// Cuts `text` at the separator that the dialect gives, or else at the one that makes the most
/// regular table of numbers.
records split_records(std::string_view text, file_dialect dialect);

}  // namespace ganglion
