#include "output/csv.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/overloaded.hpp>
#include <ganglion/io/file_formats.hpp>

namespace ganglion::frontend {

std::string as_csv(const named_table& table) {
  std::string text;
  const auto add_row = [&](const std::vector<named_table::cell>& row) {
    for (const named_table::cell& each : row) {
      text += std::visit(overloaded{[](const std::string& words) { return csv_cell(words); },
                                    [](auto number) { return fmt::format("{}", number); }},
                         each);
      text += &each == &row.back() ? "\r\n" : ",";
    }
  };
  add_row({table.columns.begin(), table.columns.end()});
  std::ranges::for_each(table.rows, add_row);
  return text;
}

}  // namespace ganglion::frontend
