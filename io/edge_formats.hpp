#pragma once

// The forms of an edge file that are no plain table. Each reader gives nothing for a text of
// another.

#include <ganglion/io/edge_file.hpp>
#include <ganglion/io/records.hpp>

namespace ganglion {

/// `a b {'weight': 2}`, as a table with a header: source, target, and each attribute.
std::unique_ptr<table> try_read_networkx(const opened_source& file, const file_dialect& dialect);

/// A square matrix, as rows of source, target and weight.
std::optional<edge_file> try_read_adjacency(const std::string& name, const records& cells,
                                            const file_dialect& dialect);

/// A first line that counts the vertices and edges below it.
struct counts_line {
  std::size_t line;
  std::size_t sources = 0;  ///< 0 if it counts only the edges.
  std::size_t targets = 0;
  std::size_t first_number = 0;
};
std::optional<counts_line> find_counts(const opened_source& file, const file_dialect& dialect,
                                       std::optional<std::size_t> source_count);

}  // namespace ganglion
