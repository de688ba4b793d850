#pragma once

#include <span>

#include <ganglion/detail/min_cut.hpp>

namespace ganglion {

/// An undirected graph without loops or repeats, in the form that METIS takes.
struct weighted_graph {
  /// An edge weighs as much as there are `edges` between its ends, in either direction.
  static weighted_graph of(std::vector<std::int32_t> vertex_weights,
                           std::span<const unit_graph::edge> edges);

  std::size_t size() const { return vertex_weights.size(); }

  /// Calls `visit(neighbour, weight)` for each edge of `vertex`.
  template <class Visit>
  void for_each_edge(std::size_t vertex, Visit visit) const {
    for (std::int32_t edge = starts[vertex]; edge < starts[vertex + 1]; ++edge) {
      visit(static_cast<std::uint32_t>(neighbours[edge]), edge_weights[edge]);
    }
  }

  std::vector<std::int32_t> vertex_weights;
  std::vector<std::int32_t> starts{0};
  std::vector<std::int32_t> neighbours;
  std::vector<std::int32_t> edge_weights;
};

}  // namespace ganglion
