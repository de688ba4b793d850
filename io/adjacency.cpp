// A square matrix of weights, with a row for each source. A 0 or an empty cell is no edge.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/formats.hpp>
#include <ganglion/io/numbers.hpp>
#include <ganglion/io/text.hpp>

#include "edge_formats.hpp"
#include "header.hpp"

namespace ganglion {
namespace {

/// Of the columns, if the record `top` names them and the rows below bear the same names.
std::vector<std::string> find_names(const records& cells, std::size_t top) {
  const std::size_t size = cells.count() - top - 1;
  // R gives the corner no cell.
  const std::size_t first = cells.filled_width(top) == size ? 0 : 1;
  if (size < 2 || cells.filled_width(top) != first + size ||
      (first == 1 && looks_numeric(cells.cell(top, 0)))) {
    return {};
  }
  std::vector<std::string> names;
  std::set<std::string> of_rows;
  for (std::size_t index = 0; index < size; ++index) {
    names.push_back(composed(cells.cell(top, first + index)));
    of_rows.insert(composed(cells.cell(top + 1 + index, 0)));
  }
  const bool agree = of_rows.size() == size && of_rows == std::set(names.begin(), names.end());
  return agree && cells.width(top + 1) > size ? names : std::vector<std::string>();
}

/// Rows of edges have two or three columns. With three it could only be an undirected graph's.
bool could_be_bare_matrix(const records& cells, std::size_t top) {
  const std::size_t size = cells.count() - top;
  for (std::size_t row = 0; row < size; ++row) {
    if (cells.filled_width(top + row) != size) {
      return false;
    }
    for (std::size_t col = 0; col < size; ++col) {
      const std::string_view cell = cells.cell(top + row, col);
      const bool is_undirected =
          row == col ? parse_number(cell) == 0 : cell == cells.cell(top + col, row);
      if (!looks_numeric(cell) || (size == 3 && !is_undirected)) {
        return false;
      }
    }
  }
  return size >= 3;
}

/// Of a header that names the columns of a square below it, and says nothing of edges.
std::vector<std::string> find_column_names(const records& cells) {
  const std::vector<std::string> names =
      cells.count() > 1 ? read_names(cells, 0, cells.filled_width(0)) : std::vector<std::string>();
  const bool are_names = names.size() + 1 == cells.count() &&
                         std::ranges::none_of(names, looks_numeric) &&
                         std::ranges::none_of(names, names_an_end);
  return are_names ? names : std::vector<std::string>();
}

/// The rows are those from `first_row` on. If `first_col` is 1, each starts with its name.
edge_file list_entries(const std::string& name, const records& cells, std::size_t first_row,
                       std::size_t first_col, const std::vector<std::string>& names,
                       const file_dialect& dialect) {
  const std::size_t size = cells.count() - first_row;
  const auto name_at = [&](std::size_t index) {
    return names.empty() ? std::to_string(index) : names[index];
  };
  records entries;
  for (std::size_t row = first_row; row < cells.count(); ++row) {
    if (cells.width(row) < first_col + size || cells.filled_width(row) > first_col + size) {
      throw input_error(fmt::format(
          "{}:{}: this line has {}, but a square matrix of {} needs {}", name, cells.line(row),
          counted(cells.width(row) - first_col, "value"), counted(size, "row"), size));
    }
    const std::string source =
        first_col == 0 ? name_at(row - first_row) : std::string(cells.cell(row, 0));
    for (std::size_t col = 0; col < size; ++col) {
      const std::string_view weight = cells.cell(row, first_col + col);
      if (!weight.empty() && parse_number(weight) != 0 && parse_number(weight, {','}) != 0 &&
          parse_truth(weight) != 0) {
        const std::string target = name_at(col);
        entries.add(cells.line(row), std::array<std::string_view, 3>{source, target, weight});
      }
    }
  }
  edge_file result{
      name,
      make_text_table({.name = name, .cols = 3, .column_names = {"source", "target", "weight"}},
                      std::move(entries), dialect)};
  result.sources = result.targets = {.declared_count = size, .declared_names = names};
  return result;
}

}  // namespace

std::optional<edge_file> try_read_adjacency(const std::string& name, const records& cells,
                                            const file_dialect& dialect) {
  const bool is_said = dialect.format == file_format::adjacency;
  constexpr std::size_t titles_max = 10;
  for (std::size_t top = 0; top < std::min(cells.count(), titles_max); ++top) {
    if (const auto names = find_names(cells, top); !names.empty()) {
      return list_entries(name, cells, top + 1, 1, names, dialect);
    }
    if (cells.filled_width(top) > 2) {
      break;
    }
  }
  const std::vector<std::string> names = find_column_names(cells);
  const std::size_t top = names.empty() ? 0 : 1;
  if (is_said) {
    return list_entries(name, cells, top, 0, names, dialect);
  }
  if (could_be_bare_matrix(cells, top)) {
    throw input_error(fmt::format(
        R"({}: this could be a square matrix or rows of edges; set format = "adjacency" or "delimited" {})",
        name, dialect.keys_place));
  }
  return std::nullopt;
}

}  // namespace ganglion
