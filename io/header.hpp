#pragma once

// The names of a text file's columns.

#include "table_layout.hpp"

namespace ganglion {

std::vector<std::string> read_names(const records& cells, std::size_t record, std::size_t width);

/// Replaces each name that stands twice with its column's cells in all the records from `first` up
/// to `end`. It also gives every column its aliases. Returns whether there was such a name.
bool join_levels(table_layout& found, const records& cells, std::size_t first, std::size_t end);

bool names_source(std::string_view name);
bool names_target(std::string_view name);

inline bool names_an_end(std::string_view name) {
  return names_source(name) || names_target(name);
}

}  // namespace ganglion
