// ESOM's .lrn: lines that start with % give the number of rows, the number of columns, each
// column's type, and their names. Type 1 is data, and 9 the rows' keys. Comments start with #.

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

namespace ganglion {
namespace {

struct lrn_header {
  std::size_t rows;
  std::vector<std::string_view> types;
  std::string_view names;
};

std::optional<lrn_header> read_lrn_header(std::string_view text) {
  std::vector<std::string_view> parts;
  for (line_reader lines(text); parts.size() < 4 && lines.next();) {
    if (const std::string_view line = trim(lines.line()); line.starts_with('%')) {
      parts.push_back(trim(line.substr(1)));
    } else if (!line.empty() && !line.starts_with('#')) {
      break;
    }
  }
  if (parts.size() < 3 || !parse_count(parts[0]) ||
      parse_count(parts[1]) != words_of(parts[2]).size()) {
    return std::nullopt;
  }
  return lrn_header{*parse_count(parts[0]), words_of(parts[2]), parts.size() > 3 ? parts[3] : ""};
}

}  // namespace

bool looks_like_lrn(std::string_view text) {
  return read_lrn_header(text).has_value();
}

std::unique_ptr<table> read_lrn(const std::string& name, std::string_view text,
                                file_dialect dialect) {
  const auto header = read_lrn_header(text);
  if (!header) {
    throw input_error(name +
                      ": a .lrn file starts with lines of % for its rows, columns and types");
  }
  table::layout shape{.name = name, .cols = header->types.size()};
  for (std::size_t column = 0; column < shape.cols; ++column) {
    if (header->types[column] != "1") {
      shape.idle_columns.push_back(column);
    }
  }
  for (const char* marks : {"\t", " \t"}) {
    if (const auto names = words_of(header->names, marks); names.size() == shape.cols) {
      shape.column_names.assign(names.begin(), names.end());
    }
  }
  dialect.comment = "#%";
  records cells(text, ' ', dialect);
  for (std::size_t row = 0; row < cells.count(); ++row) {
    if (cells.width(row) != shape.cols) {
      throw input_error(fmt::format("{}:{}: this line has {}, but the header says {}", name,
                                    cells.line(row), counted(cells.width(row), "value"),
                                    shape.cols));
    }
  }
  if (cells.count() != header->rows || cells.count() == 0) {
    throw input_error(
        fmt::format("{}: its header promises {}, but it has {}; it may have been cut short", name,
                    counted(header->rows, "row"), with_commas(cells.count())));
  }
  return make_text_table(std::move(shape), std::move(cells), dialect);
}

}  // namespace ganglion
