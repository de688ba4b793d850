#pragma once

#include <array>
#include <string_view>

#include <ganglion/detail/min_cut.hpp>
#include <ganglion/detail/slot_table.hpp>

namespace ganglion {

/// How units get a PE each on a grid. All but the first are Deprit's: units take PEs in id order.
enum class slot_placement {
  /// On a lattice, with free PEs between them to carry paths. As far as the net's size allows,
  /// several
  /// lattices and two of the other modes are routed in trial, and the best is then nudged.
  spread,
  cube_address,  ///< The bits of row and column in turn, so squares fill up one after another.
  random,
  grid_address,     ///< Row by row.
  grid_centre,      ///< Nearest to the centre first.
  weighted_centre,  ///< By that distance times a random number.
};

constexpr std::array<std::string_view, 6> slot_placement_names{
    "spread", "cube-address", "random", "grid-address", "grid-centre", "weighted-centre"};

/// The working PEs, in the order in which units take them. For `spread`, that of `weighted_centre`.
std::vector<node_id> allocation_order(const topology& grid, slot_placement rule,
                                      std::uint64_t seed);

/// A PE for each unit. Requires enough working PEs, and edges between distinct units.
std::vector<node_id> place_for_slots(const topology& grid, const unit_graph& graph,
                                     slot_placement rule, std::uint64_t seed);

/// The PEs that each edge joins. `owners` is by unit.
std::vector<slot_table::ends> ends_of(std::span<const unit_graph::edge> edges,
                                      std::span<const node_id> owners);

}  // namespace ganglion
