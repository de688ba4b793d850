#include "link_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/error.hpp>

namespace ganglion {

link_table::link_table(const topology& machine) {
  for (std::size_t index = 0; index < machine.node_count(); ++index) {
    std::ranges::copy(machine.neighbours(id_at<node_id>(index)), std::back_inserter(ends_));
    starts_.push_back(ends_.size());
  }
}

std::size_t link_table::direction(node_id from, node_id to) const {
  const auto around = neighbours(from);
  const auto found = std::ranges::lower_bound(around, to);
  if (found == around.end() || *found != to) {
    throw run_error(fmt::format("the topology routes from node {} to {}, which is no neighbour",
                                index_of(from), index_of(to)));
  }
  return &*found - ends_.data();
}

link_table::search link_table::search_from(node_id source) const {
  search found{{source}, std::vector<std::uint32_t>(starts_.size() - 1, unreached)};
  found.depths[index_of(source)] = 0;
  for (std::size_t visited = 0; visited < found.order.size(); ++visited) {
    const node_id here = found.order[visited];
    for (const node_id next : neighbours(here)) {
      if (found.depths[index_of(next)] == unreached) {
        found.depths[index_of(next)] = found.depths[index_of(here)] + 1;
        found.order.push_back(next);
      }
    }
  }
  return found;
}

}  // namespace ganglion
