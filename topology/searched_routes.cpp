#include "searched_routes.hpp"

#include <algorithm>

namespace ganglion {

hop searched_routes::next_hop(node_id here, node_id target) const {
  routing_table& own = tables_[index_of(here)];
  std::call_once(own.is_made, [&] { own.intervals = find_routes(here); });
  return *std::ranges::upper_bound(own.intervals, target, {}, &hop::end);
}

std::vector<hop> searched_routes::find_routes(node_id here) const {
  const link_table::search found = wires_.search_from(here);
  std::vector<node_id> first_hops(tables_.size(), here);
  for (const node_id node : std::span(found.order).subspan(1)) {
    const node_id usual = usual_ != nullptr ? usual_->next_hop(here, node).next : node;
    node_id& way = first_hops[index_of(node)];
    for (const node_id before : wires_.neighbours(node)) {
      if (found.depths[index_of(before)] + 1 == found.depths[index_of(node)] && way != usual) {
        way = before == here ? node : first_hops[index_of(before)];
      }
    }
  }
  std::vector<hop> intervals;
  for (std::size_t index = 0; index < first_hops.size(); ++index) {
    if (intervals.empty() || intervals.back().next != first_hops[index]) {
      intervals.push_back({first_hops[index]});
    }
    intervals.back().end = id_at<node_id>(index + 1);
  }
  return intervals;
}

}  // namespace ganglion
