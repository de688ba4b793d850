// Weka's ARFF: a line of @relation, one of @attribute for each column, @data, and then rows. A row
// in braces lists only the values that are not 0. Comments start with %.

#include <fmt/format.h>

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {
namespace {

/// False at the end.
bool skip_to_statement(line_reader& lines) {
  while (lines.next()) {
    if (const std::string_view line = trim(lines.line()); !line.empty() && !line.starts_with('%')) {
      return true;
    }
  }
  return false;
}

class arff_reader {
public:
  arff_reader(const std::string& name, std::string_view text) : lines_(text), shape_{name} {}

  std::unique_ptr<table> read(file_dialect dialect) && {
    while (skip_to_statement(lines_) && !boost::istarts_with(trim(lines_.line()), "@data")) {
      read_declaration(trim(lines_.line()));
    }
    while (skip_to_statement(lines_)) {
      read_row(trim(lines_.line()));
    }
    if (cells_.count() == 0) {
      refuse("the file ends here, without any rows below @data");
    }
    // Weka takes the last attribute for the class.
    if (ends_with_words_ && shape_.cols > 1) {
      shape_.target_cols = 1;
    }
    dialect.decimal = dialect.decimal.value_or('.');
    return make_text_table(std::move(shape_), std::move(cells_), dialect);
  }

private:
  [[noreturn]] void refuse(std::string_view why) const {
    throw input_error(fmt::format("{}:{}: {}", shape_.name, lines_.number(), why));
  }

  /// Takes a value off the front of `text`, and the comma after it.
  std::string take_value(std::string_view& text, std::string_view ends) const {
    std::string value;
    if (text.starts_with('\'') || text.starts_with('"')) {
      std::size_t at = 1;
      for (; at < text.size() && text[at] != text.front(); ++at) {
        at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
        value += text[at];
      }
      if (at == text.size()) {
        refuse("a quote is never closed");
      }
      text.remove_prefix(at + 1);
    } else {
      const std::size_t end = std::min(text.find_first_of(ends), text.size());
      value = trim(text.substr(0, end));
      text.remove_prefix(end);
    }
    text = trim(text);
    text = trim(text.substr(text.starts_with(',') ? 1 : 0));
    return value;
  }

  /// Up to a closing brace, a row's weight in braces, or a comment.
  std::vector<std::string> take_values(std::string_view text) const {
    std::vector<std::string> values;
    for (text = trim(text); !text.empty() && text.find_first_of("{}%") != 0;) {
      values.push_back(take_value(text, ",\t}%"));
    }
    return values;
  }

  void read_declaration(std::string_view line) {
    const std::string keyword = take_value(line, " \t");
    if (boost::iequals(keyword, "@relation")) {
      return;
    }
    if (!boost::iequals(keyword, "@attribute")) {
      refuse("expected @attribute or @data, but found " + excerpt(keyword));
    }
    shape_.column_names.push_back(composed(take_value(line, " \t{")));
    if (boost::istarts_with(line, "relational")) {
      refuse("a relational attribute is no column; flatten it first");
    }
    const auto choices =
        line.starts_with('{') ? take_values(line.substr(1)) : std::vector<std::string>();
    zeros_.push_back(choices.empty() ? "0" : choices.front());
    ends_with_words_ = !std::ranges::all_of(choices, looks_numeric);
    if (ends_with_words_ || choices.size() > 2) {
      shape_.nominal_columns.push_back(shape_.cols);
    }
    ++shape_.cols;
  }

  std::vector<std::string> expand(std::string_view pairs) const {
    std::vector<std::string> values = zeros_;
    for (pairs = trim(pairs); !pairs.starts_with('}');) {
      const std::size_t column = parse_count(take_value(pairs, " \t")).value_or(SIZE_MAX);
      if (column >= values.size()) {
        refuse(fmt::format("a row in braces has pairs of a column from 0 to {} and a value",
                           values.size() - 1));
      }
      values[column] = take_value(pairs, ",}");
    }
    return values;
  }

  void read_row(std::string_view line) {
    const std::vector<std::string> values =
        line.starts_with('{') ? expand(line.substr(1)) : take_values(line);
    if (values.size() != shape_.cols) {
      refuse(fmt::format("this line has {}, but there are {}", counted(values.size(), "value"),
                         counted(shape_.cols, "attribute")));
    }
    require_memory(16.0 * static_cast<double>(cells_.count() * shape_.cols), shape_.name,
                   "use fewer rows");
    cells_.add(lines_.number(), std::vector<std::string_view>(values.begin(), values.end()));
  }

  line_reader lines_;
  table::layout shape_;
  std::vector<std::string> zeros_;  ///< What a row in braces leaves out.
  bool ends_with_words_ = false;
  records cells_;
};

}  // namespace

bool looks_like_arff(std::string_view text) {
  line_reader lines(text);
  return skip_to_statement(lines) && boost::istarts_with(trim(lines.line()), "@relation");
}

std::unique_ptr<table> read_arff(const std::string& name, std::string_view text,
                                 const file_dialect& dialect) {
  return arff_reader(name, text).read(dialect);
}

}  // namespace ganglion
