#pragma once

#include <ganglion/io/records.hpp>

namespace ganglion {

/// Which of a text file's records are the table's header and rows.
struct table_layout {
  std::size_t width = 0;
  std::vector<std::string> names;  ///< Empty without a header.
  std::multimap<std::string, std::size_t> aliases;
  std::vector<std::size_t> rows;
  std::vector<std::size_t> idle_columns;
  std::vector<std::string> notes;
};

/// Finds the table below any titles. Throws `input_error` for a row of another width, and where the
/// file could be read in two ways.
table_layout find_layout(const records& cells, const std::string& file,
                         const file_dialect& dialect);

}  // namespace ganglion
