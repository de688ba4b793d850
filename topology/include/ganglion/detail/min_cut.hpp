#pragma once

#include <span>

#include <ganglion/topology.hpp>

namespace ganglion {

/// METIS counts in 32 bits, and sees each connection from both ends.
constexpr double min_cut_connections_max = 500'000'000;

/// Who talks to whom. Units are numbered from 0.
struct unit_graph {
  struct edge {
    std::uint32_t source;
    std::uint32_t target;
  };

  std::vector<std::uint32_t> work;  ///< Of each unit, in any measure.
  std::vector<edge> edges;          ///< In any order. Repeats count as often as they stand.
};

/// Gives each unit a working PE. METIS cuts the graph into parts of about equal work with few edges
/// between them, and the parts that share the most edges go to PEs that are near each other.
std::vector<node_id> place_by_min_cut(const topology& machine, unit_graph graph,
                                      std::uint64_t seed);

/// The bytes times hops of a tick in which each unit sends a float to each PE that reads it.
std::uint64_t estimate_traffic(const topology& machine, const unit_graph& graph,
                               std::span<const node_id> owners);

}  // namespace ganglion
