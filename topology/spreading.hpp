#pragma once

#include <ganglion/detail/min_cut.hpp>

namespace ganglion {

struct extent {
  std::size_t rows;
  std::size_t cols;
};

/// A machine that is not laid out as a grid counts as one row.
extent extent_of(const topology& grid);

/// `slot_placement::spread`. Requires a unit.
std::vector<node_id> spread_out(const topology& grid, const unit_graph& graph, std::uint64_t seed);

}  // namespace ganglion
