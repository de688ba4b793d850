#pragma once

#include <ganglion/io/edge_file.hpp>
#include <ganglion/network.hpp>

namespace ganglion {

/// An undirected graph without loops.
struct graph {
  std::size_t vertices = 0;
  std::vector<pattern::edge> edges;  ///< Each once, with the lower vertex first, in rising order.
  std::vector<std::string> names;    ///< Empty if the vertices go by numbers.
  std::size_t first_number = 0;      ///< What the file calls vertex 0.
  std::vector<std::string> notes;
};

/// Reads a DIMACS file or an edge list. It merges repeated edges, and drops loops with a note.
graph read_graph(const setting& source, const edge_keys& keys);

}  // namespace ganglion
