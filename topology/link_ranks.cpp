#include "link_ranks.hpp"

#include <algorithm>

#include <ganglion/detail/routes.hpp>

namespace ganglion {

namespace {

using link_graph = std::vector<std::vector<std::uint32_t>>;

/// For each link, those that some route takes next.
link_graph find_turns(const topology& machine, const link_table& wires) {
  link_graph turns(wires.direction_count());
  const std::vector<node_id> nodes = machine.working_nodes();
  const std::vector<node_range> everyone = ranges_of(nodes);
  for (const node_id from : nodes) {
    const auto follow = [&](node_id via, node_range targets) {
      std::vector<std::uint32_t>& known = turns[wires.direction(from, via)];
      fan_out(machine, via, targets, [&](node_id onward, node_range /*part*/) {
        const auto link = static_cast<std::uint32_t>(wires.direction(via, onward));
        if (std::ranges::find(known, link) == known.end()) {
          known.push_back(link);
        }
      });
    };
    for (const node_range targets : everyone) {
      fan_out(machine, from, targets, follow);
    }
  }
  return turns;
}

}  // namespace

// The order in which a depth-first search ends with them. Only a turn that closes a cycle leads to
// one that ends later.
std::vector<std::uint32_t> rank_links(const topology& machine, const link_table& wires) {
  link_graph turns = find_turns(machine, wires);
  std::vector<std::uint32_t> ranks(turns.size());
  std::vector<bool> is_seen(turns.size());
  std::vector<std::uint32_t> path;
  const auto enter = [&](std::uint32_t link) {
    if (!is_seen[link]) {
      is_seen[link] = true;
      path.push_back(link);
    }
  };
  for (std::uint32_t start = 0, ended = 0; start < turns.size(); ++start) {
    for (enter(start); !path.empty();) {
      if (std::vector<std::uint32_t>& untried = turns[path.back()]; untried.empty()) {
        ranks[path.back()] = ended++;
        path.pop_back();
      } else {
        enter(untried.back());
        untried.pop_back();
      }
    }
  }
  return ranks;
}

}  // namespace ganglion
