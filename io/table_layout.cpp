#include "table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

#include "header.hpp"

namespace ganglion {

namespace {

/// Titles and headers are looked for among this many records, and column types judged from as many.
constexpr std::size_t survey_records = 200;

class layout_finder {
public:
  layout_finder(const records& cells, const std::string& file, const file_dialect& dialect)
      : cells_(&cells), file_(&file), dialect_(&dialect) {
    find_width();
    find_numeric_columns();
    const std::size_t first = find_start();
    list_rows(first);
    if (header_) {
      result_.names = read_names(cells, *header_, result_.width);
      add_upper_levels(first);
      prefer_comment_to_units();
    } else if (!take_names_from_comment(first) && !dialect.header) {
      refuse_doubtful_start(first);
    }
    find_idle_columns();
    note_comments();
  }

  table_layout& result() { return result_; }

private:
  [[noreturn]] void refuse(std::size_t record, std::string_view why) const {
    throw input_error(fmt::format("{}:{}: {}", *file_, cells_->line(record), why));
  }

  bool fits(std::size_t record) const {
    return cells_->width(record) >= result_.width && cells_->filled_width(record) <= result_.width;
  }

  bool is_comment(std::size_t record) const {
    const auto first = cells_->cell(record, 0);
    return first.starts_with("```") || (first.starts_with('#') && !is_missing(first));
  }

  /// How many of the record's cells in numeric columns pass `test`.
  template <class Test>
  std::size_t count_in_numeric(std::size_t record, Test test) const {
    return std::ranges::count_if(numeric_columns_,
                                 [&](auto column) { return test(cells_->cell(record, column)); });
  }

  static bool is_word(std::string_view cell) { return !looks_numeric(cell) && !is_missing(cell); }

  /// Separators at the end of every row add no column.
  void find_width() {
    const std::size_t usual = cells_->usual_width();
    for (std::size_t record = 0; record < cells_->count(); ++record) {
      if (cells_->width(record) == usual) {
        result_.width = std::max(result_.width, cells_->filled_width(record));
      }
    }
  }

  void find_numeric_columns() {
    std::vector<std::ptrdiff_t> balance(result_.width);
    for (std::size_t record = 0; record < std::min(cells_->count(), survey_records); ++record) {
      if (!fits(record) || !cells_->has_number(record)) {
        continue;
      }
      for (std::size_t column = 0; column < result_.width; ++column) {
        const auto cell = cells_->cell(record, column);
        balance[column] += looks_numeric(cell) ? 2 : -static_cast<std::ptrdiff_t>(is_word(cell));
      }
    }
    for (std::size_t column = 0; column < result_.width; ++column) {
      if (balance[column] > 0) {
        numeric_columns_.push_back(column);
      }
    }
  }

  /// The first record that is plainly a row, with numbers where they belong.
  std::size_t find_clean_row() const {
    for (std::size_t record = 0; record < std::min(cells_->count(), survey_records); ++record) {
      if (fits(record) && count_in_numeric(record, is_word) == 0 &&
          (numeric_columns_.empty() ||
           2 * count_in_numeric(record, looks_numeric) > numeric_columns_.size())) {
        return record;
      }
    }
    return 0;
  }

  std::size_t count_distinct(std::size_t record) const {
    std::set<std::string_view> names;
    for (std::size_t column = 0; column < result_.width; ++column) {
      names.insert(cells_->cell(record, column));
    }
    return names.size() - names.count("");
  }

  /// Whether a word of the record comes again in a row below, as a class or an edge's end does. It
  /// is then a faulty row, and no header or line of units.
  bool shares_words_with_rows(std::size_t record) const {
    const auto names_weights = [](std::string_view cell) { return name_key(cell) == "weight"; };
    if (dialect_->use == table_use::edges ? count_in_numeric(record, names_weights) > 0
                                          : count_in_numeric(record, is_word) > 1) {
      return false;
    }
    std::set<std::string_view> words;
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < result_.width; ++column) {
      if (const auto cell = cells_->cell(record, column);
          !std::ranges::binary_search(numeric_columns_, column) && is_word(cell) &&
          !names_an_end(cell)) {
        words.insert(cell);
        columns.push_back(column);
      }
    }
    for (std::size_t row = record + 1;
         dialect_->is_strict && !words.empty() && row < cells_->count(); ++row) {
      if (std::ranges::any_of(
              columns, [&](auto column) { return words.contains(cells_->cell(row, column)); }) &&
          count_in_numeric(row, looks_numeric) > 0) {
        return true;
      }
    }
    return false;
  }

  /// In a table without numbers, values recur and names do not.
  bool heads_categories(std::size_t record) const {
    bool any_recurs = false;
    for (std::size_t column = 0; column < result_.width; ++column) {
      std::set<std::string_view> values;
      for (std::size_t row = record + 1; row < cells_->count(); ++row) {
        any_recurs |= !values.insert(cells_->cell(row, column)).second;
      }
      if (values.contains(cells_->cell(record, column)) ||
          parse_truth(cells_->cell(record, column))) {
        return false;
      }
    }
    return any_recurs;
  }

  /// Among rows of words, names are the most varied: more so than titles, groups and units.
  void find_header(std::size_t end) {
    for (std::size_t record = 0; record < end; ++record) {
      const bool is_mere_title = result_.width > 1 && cells_->filled_width(record) == 1;
      if (fits(record) && !is_mere_title && count_in_numeric(record, is_word) > 0 &&
          count_in_numeric(record, looks_numeric) == 0 &&
          (!header_ || count_distinct(record) > count_distinct(*header_) ||
           (result_.width == 1 && !is_slip_below_name(record))) &&
          (dialect_->header == true || !shares_words_with_rows(record))) {
        header_ = record;
      }
    }
  }

  /// In one column the last line of words is the header, and any above it are titles. But below a
  /// single word, one such as "about 1" or "inf" is a faulty row.
  bool is_slip_below_name(std::size_t record) const {
    const std::string_view cell = cells_->cell(record, 0);
    const bool is_name = std::isalpha(static_cast<unsigned char>(cell.front())) != 0 &&
                         cell.find(' ') == std::string_view::npos;
    return dialect_->is_strict && words_of(cells_->cell(*header_, 0)).size() == 1 &&
           (parse_number(cell) ||
            (has_digit(record) && !is_name && cell.find('(') == std::string_view::npos));
  }

  bool holds_known_names(std::size_t record) const {
    const std::vector<std::string> names = read_names(*cells_, record, result_.width);
    return fits(record) && count_distinct(record) + 1 >= result_.width &&
           std::ranges::any_of(names, is_word) &&
           std::ranges::all_of(names, [&](const std::string& name) {
             return std::ranges::count(dialect_->known_names, name) > 0;
           });
  }

  /// A row of pandas has an index, so a line without one is still a part of the header.
  bool is_lower_level(std::size_t record) const {
    return dialect_->is_strict && record + 1 < cells_->count() && fits(record) &&
           cells_->cell(record - 1, 0).empty() && cells_->cell(record, 0).empty() &&
           count_distinct(record - 1) + 1 < result_.width && !cells_->cell(record + 1, 0).empty();
  }

  /// Whether a line that is too long starts with two ends that other edges have too.
  bool starts_with_known_ends(std::size_t record) const {
    const auto is_known = [&](std::string_view end) {
      for (std::size_t row = record + 1; row < cells_->count(); ++row) {
        if (cells_->cell(row, 0) == end || cells_->cell(row, 1) == end) {
          return true;
        }
      }
      return false;
    };
    return dialect_->use == table_use::edges && dialect_->is_strict &&
           is_known(cells_->cell(record, 0)) && is_known(cells_->cell(record, 1));
  }

  /// pandas gives its index no name, and that may be the only column of numbers.
  bool names_all_but_row_numbers(std::size_t record) const {
    return numeric_columns_ == std::vector<std::size_t>{0} && fits(record) &&
           cells_->cell(record, 0).empty() && count_distinct(record) + 1 == result_.width;
  }

  bool has_digit(std::size_t record) const {
    return count_in_numeric(record, [](std::string_view cell) {
             return cell.find_first_of("0123456789") != std::string_view::npos;
           }) > 0;
  }

  void choose_header(std::size_t clean) {
    if (dialect_->header != false) {
      find_header(clean);
      if (!header_ && clean > 0 && names_all_but_row_numbers(clean - 1)) {
        header_ = clean - 1;
      }
      if (numeric_columns_.empty() && dialect_->use == table_use::rows && heads_categories(clean)) {
        header_ = clean;
      }
      for (std::size_t record = 0; !header_ && record <= clean; ++record) {
        header_ = holds_known_names(record) ? std::optional(record) : std::nullopt;
      }
    }
    if (dialect_->header == true && !header_ && names_above(clean).empty()) {
      for (header_ = 0; !fits(*header_) || count_distinct(*header_) * 2 < result_.width;) {
        if (++*header_ == cells_->count()) {
          refuse(0, "no line has a name for each column; remove header = true");
        }
      }
    }
  }

  /// Returns the record of the first row. A faulty row counts as one, so that it gets reported.
  std::size_t find_start() {
    const std::size_t clean = find_clean_row();
    choose_header(clean);
    std::size_t first = header_ ? *header_ + 1 : 0;
    while (header_ && is_lower_level(first)) {
      ++first;
    }
    for (; first < clean; ++first) {
      const bool is_units = header_ && is_line_of_units(first);
      const bool is_title = !header_ && (is_comment(first) || !could_be_row(first));
      if (header_ && names_the_index(first)) {
        has_index_ = true;
        continue;
      }
      if (!is_units && !is_title) {
        break;
      }
      if (is_units) {
        note_units(first);
      }
    }
    return first;
  }

  bool is_line_of_units(std::size_t record) const {
    const bool could_be_edge = dialect_->use == table_use::edges && dialect_->is_strict &&
                               count_distinct(record) > count_in_numeric(record, is_word);
    const bool is_infinite =
        dialect_->is_strict && result_.width == 1 && parse_number(cells_->cell(record, 0));
    return count_in_numeric(record, is_word) > 0 && !has_digit(record) && !could_be_edge &&
           !is_infinite && !shares_words_with_rows(record);
  }

  /// Below a header of several rows, pandas gives the name of its index a line of its own.
  bool names_the_index(std::size_t record) const {
    return dialect_->is_strict && record >= 2 && fits(record - 2) &&
           cells_->filled_width(record - 2) > 1 && result_.width > 2 &&
           cells_->filled_width(record) == 1 && is_word(cells_->cell(record, 0));
  }

  /// For a record above the first clean row of a file without a header.
  bool could_be_row(std::size_t record) const {
    const bool starts_with_words = is_word(cells_->cell(record, 0));
    if (!fits(record)) {
      return !starts_with_words || starts_with_known_ends(record);
    }
    return !starts_with_words || (cells_->filled_width(record) > 1 && dialect_->header != false) ||
           count_in_numeric(record, looks_numeric) > 0;
  }

  void list_rows(std::size_t first) {
    for (std::size_t record = first; record < cells_->count(); ++record) {
      const bool is_remark = is_comment(record) && (!fits(record) || result_.width == 1);
      if (is_remark) {
        continue;
      }
      if (!fits(record)) {
        refuse(
            record,
            fmt::format("this line has {}, but the table has {}; {}",
                        counted(cells_->width(record), "value"), counted(result_.width, "column"),
                        record + 1 == cells_->count()
                            ? "the file may be truncated, or end in a footer to remove"
                            : "mend it, or set separator or skip " + dialect_->keys_place));
      }
      result_.rows.push_back(record);
    }
    if (result_.rows.empty()) {
      refuse(cells_->count() - 1, "the file ends here, without any rows of data");
    }
  }

  /// A header of several rows gives a name more than once, as in "length mean" and "width mean".
  void add_upper_levels(std::size_t first_row) {
    const auto is_level = [&](std::size_t record) {
      return fits(record) && cells_->filled_width(record) > 1;
    };
    std::size_t first = *header_;
    std::size_t end = first + 1;
    for (; first > 0 && is_level(first - 1); --first) {
    }
    for (; end < first_row && is_level(end); ++end) {
    }
    if (end - first > 1 && dialect_->is_strict) {
      const bool were_alike = join_levels(result_, *cells_, first, end);
      has_index_ |= were_alike && starts_with_row_numbers();
    }
  }

  /// `numpy.savetxt` writes its header as a comment, and with whatever separator it is given.
  std::vector<std::string> names_above(std::size_t record) const {
    const auto& all = cells_->comments();
    const auto below =
        std::ranges::lower_bound(all, cells_->line(record), {}, &records::comment::line);
    if (below == all.begin() || dialect_->header == false) {
      return {};
    }
    std::vector<std::string> names = cells_->cells_of(below[-1]);
    if (names.size() == 1 && dialect_->header == true) {
      const std::string whole = names.front();
      const auto words = words_of(whole);
      names.assign(words.begin(), words.end());
    }
    return names.size() == result_.width ? names : std::vector<std::string>();
  }

  bool take_names_from_comment(std::size_t first_row) {
    std::vector<std::string> names = names_above(first_row);
    // Above names of units, any remark could pass for a header.
    const bool is_doubtful = std::ranges::any_of(names, looks_numeric) ||
                             (dialect_->use == table_use::edges && numeric_columns_.empty() &&
                              std::ranges::none_of(names, names_an_end));
    if (names.empty() || (is_doubtful && dialect_->header != true)) {
      return false;
    }
    result_.names = std::move(names);
    return true;
  }

  /// Names differ from each other, where units such as "cm" recur.
  void prefer_comment_to_units() {
    std::vector<std::string> names = names_above(*header_);
    if (std::set(names.begin(), names.end()).size() >
        std::set(result_.names.begin(), result_.names.end()).size()) {
      result_.names = std::move(names);
      note_units(*header_);
    }
  }

  void note_units(std::size_t record) {
    result_.notes.push_back(fmt::format("{}:{}: skipped this line of words below the header",
                                        *file_, cells_->line(record)));
  }

  void note_comments() {
    for (const records::comment& remark : cells_->comments()) {
      const std::vector<std::string> cells = cells_->cells_of(remark);
      const auto is_number = [&](std::size_t column) { return looks_numeric(cells[column]); };
      if (cells.size() == result_.width && cells != result_.names &&
          std::ranges::all_of(numeric_columns_, is_number)) {
        result_.notes.push_back(fmt::format(
            R"({}:{}: taken for a comment; if such lines are rows, set comment = "" {})", *file_,
            remark.line, dialect_->keys_place));
        return;
      }
    }
  }

  /// Whether the first column is 0, 1, 2... or 1, 2, 3...
  bool starts_with_row_numbers() const {
    const auto start = parse_number(cells_->cell(result_.rows.front(), 0));
    double next = start.value_or(-1);
    return (next == 0 || next == 1) && std::ranges::all_of(result_.rows, [&](std::size_t record) {
             return parse_number(cells_->cell(record, 0)) == next++;
           });
  }

  /// Whether a record is 0, 1, 2..., as pandas names columns, above one that is not all whole.
  bool could_be_numbered_header(std::size_t record) const {
    const std::size_t first = cells_->cell(record, 0).empty() ? 1 : 0;
    bool has_fraction_below = false;
    for (std::size_t column = first; column < result_.width; ++column) {
      if (cells_->cell(record, column) != std::to_string(column - first)) {
        return false;
      }
      has_fraction_below |=
          result_.rows.size() > 1 && could_have_fraction(cells_->cell(result_.rows[1], column));
    }
    return result_.width > 1 && has_fraction_below;
  }

  /// Whether a record is whole numbers that rise, as years or wavelengths do, above columns that
  /// mostly have fractions.
  bool could_be_scale_header(std::size_t record) const {
    const auto below = std::span(result_.rows).first(std::min(result_.rows.size(), survey_records));
    double last = 0;
    for (const std::size_t column : numeric_columns_) {
      const auto is_whole = [&](std::size_t row) {
        return !could_have_fraction(cells_->cell(row, column));
      };
      const double number = parse_number(cells_->cell(record, column)).value_or(0);
      if (!is_whole(record) || number <= last ||
          2 * std::ranges::count_if(below.subspan(1), is_whole) >= std::ssize(below)) {
        return false;
      }
      last = number;
    }
    return numeric_columns_.size() >= 3 && below.size() >= 3;
  }

  void refuse_doubtful_start(std::size_t first) const {
    if (could_be_numbered_header(first) || could_be_scale_header(first)) {
      refuse(first, "this line could be a header or a row; set header = true or false " +
                        dialect_->keys_place);
    }
    if (first == 0 || cells_->line(first - 1) + 1 < cells_->line(first) || is_comment(first - 1)) {
      return;
    }
    const std::size_t names = cells_->filled_width(first - 1);
    if (names + 1 == result_.width && (names > 1 || cells_->separator() == ',') &&
        cells_->width(first - 1) == names &&
        (cells_->separator() != ' ' || starts_with_row_numbers()) && (names > 1 || all_whole())) {
      refuse(first - 1,
             fmt::format("this line has {} above {}; if it is a title, set header = false {}; "
                         "otherwise {}",
                         counted(names, "name"), counted(result_.width, "column"),
                         dialect_->keys_place,
                         names == 1 ? "set decimal = \",\"" : "give every column a name"));
    }
  }

  /// Whether two columns could be one, cut at its decimal commas.
  bool all_whole() const {
    return std::ranges::all_of(result_.rows, [&](std::size_t record) {
      return cells_->cell(record, 0).find('.') == std::string_view::npos &&
             cells_->cell(record, 1).find_first_not_of("0123456789") == std::string_view::npos;
    });
  }

  void find_idle_columns() {
    for (std::size_t column = 0; column < result_.width; ++column) {
      const bool is_index = column == 0 && has_index_ && dialect_->finds_row_numbers;
      if (!result_.names.empty() && !result_.names[column].empty() && !is_index) {
        continue;
      }
      if (std::ranges::all_of(result_.rows,
                              [&](auto record) { return cells_->cell(record, column).empty(); })) {
        result_.idle_columns.push_back(column);
      } else if (column == 0 && !result_.names.empty()) {
        // This is how pandas and R write the names or numbers of the rows.
        result_.idle_columns.push_back(column);
        result_.notes.push_back(*file_ +
                                (is_index ? ": column 1 was taken for the index of pandas"
                                          : ": column 1 has no name, and was taken for row names"));
      }
    }
  }

  const records* cells_;
  const std::string* file_;
  const file_dialect* dialect_;
  std::vector<std::size_t> numeric_columns_;
  std::optional<std::size_t> header_;
  bool has_index_ = false;
  table_layout result_;
};

}  // namespace

table_layout find_layout(const records& cells, const std::string& file,
                         const file_dialect& dialect) {
  if (const auto line = cells.bad_quote_line()) {
    throw input_error(fmt::format(
        "{}:{}: a quote is out of place or never closed; within a quoted cell, write \"\" for \"",
        file, *line));
  }
  if (cells.count() == 0) {
    throw input_error(file + ": the file is empty");
  }
  return std::move(layout_finder(cells, file, dialect).result());
}

}  // namespace ganglion
