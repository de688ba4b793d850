#include "timekeeping/bound_tree.hpp"

namespace ganglion {

std::vector<std::vector<tree_link>> plant_bound_tree(const topology& nodes,
                                                     std::span<const node_id> pes,
                                                     std::uint64_t steps) {
  std::vector<std::vector<tree_link>> links(nodes.node_count());
  if (pes.empty()) {
    return links;
  }
  // A root half way between the first and the last keeps the tree shallow.
  const std::vector<node_id> across = route(nodes, pes.front(), pes.back());
  const tree ways = tree::reduction(nodes, across[across.size() / 2], pes);
  for (const node_id node : nodes.working_nodes()) {
    if (const auto parent = ways.parent(node)) {
      links[index_of(node)].push_back({*parent, steps, steps});
      links[index_of(*parent)].push_back({node, steps, steps});
    }
  }
  return links;
}

std::uint64_t least_heard(std::span<const tree_link> links) {
  return links.empty() ? UINT64_MAX : std::ranges::min(links, {}, &tree_link::heard).heard;
}

}  // namespace ganglion
