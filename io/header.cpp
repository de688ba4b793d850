#include "header.hpp"

#include <map>

#include <ganglion/io/text.hpp>

namespace ganglion {

std::vector<std::string> read_names(const records& cells, std::size_t record, std::size_t width) {
  std::vector<std::string> names;
  for (std::size_t column = 0; column < width; ++column) {
    const std::string_view name = cells.cell(record, column);
    names.push_back(composed(column == 0 && name.starts_with("# ") ? trim(name.substr(1)) : name));
  }
  return names;
}

bool join_levels(table_layout& found, const records& cells, std::size_t first, std::size_t end) {
  std::vector<std::string>& names = found.names;
  std::map<std::string, std::size_t> counts;
  for (const std::string& name : names) {
    ++counts[name];
  }
  std::vector<std::string> joined(names.size());
  for (std::size_t record = first; record < end; ++record) {
    std::string_view part;
    for (std::size_t column = 0; column < names.size(); ++column) {
      // A spreadsheet leaves the rest of a merged cell empty.
      const bool is_merged = cells.cell(record, column).empty() && record + 1 < end;
      if (!cells.cell(record, column).empty()) {
        found.aliases.emplace(cells.cell(record, column), column);
      }
      part = is_merged ? part : cells.cell(record, column);
      joined[column]
          .append(joined[column].empty() || part.empty() ? "" : " ")
          .append(composed(part));
    }
  }
  bool were_alike = false;
  for (std::size_t column = 0; column < names.size(); ++column) {
    found.aliases.emplace(joined[column], column);
    if (counts[names[column]] > 1 || (column > 0 && names[column].empty())) {
      names[column] = joined[column];
      were_alike = true;
    }
  }
  return were_alike;
}

bool names_source(std::string_view name) {
  return name_key(name) == "source" || name_key(name) == "from";
}

bool names_target(std::string_view name) {
  return name_key(name) == "target" || name_key(name) == "to";
}

}  // namespace ganglion
