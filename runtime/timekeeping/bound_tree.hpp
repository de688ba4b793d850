#pragma once

#include "timekeeping/clock_state.hpp"

namespace ganglion {

// How the bound is kept. The PEs are joined by a tree of links. Each node tells each of its
// neighbours there the fewest steps that any unit on its own side has ended, whenever that rises.
// So a PE learns of the slowest by the shortest way that the tree has, and a step takes two packets
// for each link of it.

/// By node. All start by knowing that `steps` are ended.
std::vector<std::vector<tree_link>> plant_bound_tree(const topology& nodes,
                                                     std::span<const node_id> pes,
                                                     std::uint64_t steps);

/// The steps that all other units are known to have ended.
std::uint64_t least_heard(std::span<const tree_link> links);

/// Calls `send(neighbour, steps)` for each that has news. `own` is what the node's units have
/// ended, or any count beyond which nobody needs to know.
template <class Send>
void tell_neighbours(std::span<tree_link> links, std::uint64_t own, Send send) {
  std::uint64_t least = own;
  std::uint64_t next_least = own;
  for (const tree_link& link : links) {
    next_least = std::min(next_least, std::max(least, link.heard));
    least = std::min(least, link.heard);
  }
  for (tree_link& link : links) {
    if (const std::uint64_t steps = link.heard == least ? next_least : least; steps > link.told) {
      link.told = steps;
      send(link.neighbour, steps);
    }
  }
}

}  // namespace ganglion
