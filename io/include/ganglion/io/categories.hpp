#pragma once

// Columns of categories. Each category becomes an input that is 1 in its rows, and 0 in the others.

#include <ganglion/io/columns.hpp>

namespace ganglion {

/// Sorted. Empty for a column that is not declared, unless it holds only words, and those recur.
std::vector<std::string> find_categories(const table& file, std::size_t column, bool is_declared,
                                         std::vector<std::string>& notes);

/// The inputs row by row, with NaN where a value is missing. Uses `file` up.
std::vector<float> take_inputs(table& file, const column_roles& roles,
                               std::vector<std::string>& notes);

}  // namespace ganglion
