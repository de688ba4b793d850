// What networkx.write_edgelist writes: two ends, and then the edge's attributes as Python prints a
// dict.

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/io/formats.hpp>
#include <ganglion/io/text.hpp>

#include "edge_formats.hpp"

namespace ganglion {
namespace {

/// Takes the text up to `mark` off the front, where that stands outside all quotes and brackets.
std::string_view take_item(std::string_view& text, char mark) {
  std::size_t at = 0;
  char quote = 0;
  for (int depth = 0; at < text.size() && (quote != 0 || depth > 0 || text[at] != mark); ++at) {
    if (quote != 0) {
      quote = text[at] == quote ? '\0' : quote;
      at += text[at] == '\\' ? 1 : 0;
    } else if (text[at] == '\'' || text[at] == '"') {
      quote = text[at];
    } else {
      depth += static_cast<int>(std::ranges::count("([{", text[at]) -
                                std::ranges::count(")]}", text[at]));
    }
  }
  const std::string_view item = trim(text.substr(0, at));
  text.remove_prefix(std::min(at + 1, text.size()));
  return item;
}

/// Without quotes, and without the np.float64() that NumPy 2 puts round a number.
std::string_view bare_value(std::string_view text) {
  if (text.starts_with("np.") && text.ends_with(')')) {
    text = text.substr(0, text.size() - 1).substr(text.find('(') + 1);
  }
  const bool is_quoted =
      text.size() >= 2 && text.find_first_of("'\"") == 0 && text.back() == text.front();
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// Unless the line ends in a dict, there are none.
std::vector<std::string_view> ends_of(std::string_view line) {
  const std::size_t brace = std::min(line.find("{'"), line.rfind("{}"));
  if (brace == std::string_view::npos || !line.ends_with('}')) {
    return {};
  }
  for (const char* marks : {"\t", ";", ",", " \t"}) {
    if (auto ends = words_of(line.substr(0, brace), marks); ends.size() == 2) {
      ends.push_back(line.substr(brace + 1, line.size() - brace - 2));
      return ends;
    }
  }
  return {};
}

}  // namespace

std::unique_ptr<table> try_read_networkx(const opened_source& file, const file_dialect& dialect) {
  std::vector<std::string_view> names{"source", "target"};
  std::vector<std::pair<std::size_t, std::vector<std::string_view>>> rows;
  for (line_reader lines(file.text); lines.next();) {
    const std::string_view line = trim(lines.line());
    if (line.empty() || lines.number() <= dialect.skip || dialect.is_comment(line)) {
      continue;
    }
    std::vector<std::string_view> cells = ends_of(line);
    const bool has_dict = line.ends_with('}') && line.find(" {") != std::string_view::npos;
    if (cells.empty() && rows.empty() && dialect.format != file_format::networkx &&
        !(has_dict && dialect.is_strict)) {
      return nullptr;
    }
    if (cells.empty()) {
      throw input_error(
          fmt::format("{}:{}: expected two ends and a dict, as in a b {{'weight': 2}}; if names "
                      "hold blanks, write the file with delimiter=\";\"",
                      file.name, lines.number()));
    }
    std::string_view attributes = cells.back();
    for (cells.pop_back(); !trim(attributes).empty();) {
      const std::string_view key = bare_value(take_item(attributes, ':'));
      const std::size_t column = std::find(names.begin() + 2, names.end(), key) - names.begin();
      names.resize(std::max(names.size(), column + 1), key);
      cells.resize(std::max(cells.size(), column + 1));
      cells[column] = bare_value(take_item(attributes, ','));
    }
    rows.emplace_back(lines.number(), std::move(cells));
  }
  if (rows.empty()) {
    return nullptr;
  }
  // networkx takes 1 for a weight that is left out.
  const std::size_t weight = std::ranges::find(names, "weight") - names.begin();
  names.resize(std::max(names.size(), weight + 1), "weight");
  records cells;
  for (auto& [line, row] : rows) {
    row.resize(names.size());
    row[weight] = row[weight].empty() ? "1" : row[weight];
    cells.add(line, row);
  }
  return make_text_table(
      {.name = file.name, .cols = names.size(), .column_names = {names.begin(), names.end()}},
      std::move(cells),
      {.use = table_use::edges, .decimal = '.', .keys_place = dialect.keys_place});
}

}  // namespace ganglion
