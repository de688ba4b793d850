#include "detours.hpp"

#include <bitset>

namespace ganglion {

detours::detours(const topology& whole, const link_table& working,
                 std::span<const node_id> landmarks)
    : whole_(&whole), working_(&working) {
  const link_table wires(whole);
  for (const node_id landmark : landmarks) {
    distances_.push_back(wires.search_from(landmark).depths);
  }
}

// A shortest route passes a landmark only if each step before that comes nearer to it. Once a route
// has turned away from all of them, so have those of every target that shared its steps.
std::optional<hop> detours::usual_hop(node_id here, node_id target) const {
  hop first = whole_->next_hop(here, target);
  std::bitset<landmarks_max> left_behind;
  for (node_id at = here; at != target && left_behind.count() < distances_.size();) {
    const hop way = whole_->next_hop(at, target);
    if (!works(at, way.next)) {
      return at != here && has_path_as_short(at, target)
                 ? std::optional(hop{first.next, node_range::only(target).end})
                 : std::nullopt;
    }
    for (std::size_t landmark = 0; landmark < distances_.size(); ++landmark) {
      if (distances_[landmark][index_of(way.next)] >= distances_[landmark][index_of(at)]) {
        left_behind.set(landmark);
      }
    }
    first.end = std::min(first.end, way.end);
    at = way.next;
  }
  if (left_behind.count() < distances_.size()) {
    first.end = node_range::only(target).end;
  }
  return first;
}

// It never turns back, so it may miss one. The caller then searches.
bool detours::has_path_as_short(node_id here, node_id target) const {
  while (here != target) {
    node_id next = whole_->next_hop(here, target).next;
    if (!works(here, next)) {
      const auto around = working_->neighbours(here);
      const std::size_t distance = whole_->distance(here, target);
      const auto nearer = std::ranges::find_if(
          around, [&](node_id other) { return whole_->distance(other, target) < distance; });
      if (nearer == around.end()) {
        return false;
      }
      next = *nearer;
    }
    here = next;
  }
  return true;
}

}  // namespace ganglion
