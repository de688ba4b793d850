#pragma once

// Gives the ends of edges their members of a layer.

#include <ganglion/io/edge_file.hpp>
#include <ganglion/io/name_table.hpp>
#include <ganglion/network.hpp>

namespace ganglion {

/// The units at one end of edges: a layer, and the names that edge files have given its members.
struct edge_ends {
  std::string layer;
  std::size_t size = units_max;  ///< The most, if it has no size of its own.
  name_table names;              ///< Numbered as they first appear.
  std::size_t used = 0;          ///< One more than the highest member that a file has reached.

  /// All files' numbers, until it is known whether they are names.
  std::vector<double> surveyed;
  std::optional<bool> numbers_are_names;
  /// By member: whether the layer itself has named it, by an edge file within it or by a header.
  /// Empty if it has named none.
  std::vector<bool> is_own;
};

/// For a layer that has no names yet. It does nothing unless they all differ.
void name_units(edge_ends& ends, std::span<const std::string> names);

/// Comes first, for every file of a net: one file alone may use few of a layer's numbers.
void survey_edges(edge_file& file, edge_ends& sources, edge_ends& targets);

/// `sources` and `targets` may be one object. It adds to the file's notes.
std::vector<pattern::edge> number_edges(edge_file& file, edge_ends& sources, edge_ends& targets);

/// Comes last, for each file between two layers. Where a layer has named its own units, any other
/// name is taken for a slip.
void require_own_names(const edge_file& file, std::span<const pattern::edge> edges,
                       const edge_ends& sources, const edge_ends& targets);

}  // namespace ganglion
