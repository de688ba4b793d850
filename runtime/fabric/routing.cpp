#include "fabric/routing.hpp"

#include "fabric/job_trace.hpp"

namespace ganglion {

void interval_routing::find_hops(node_id here, const packet& item,
                                 std::vector<next_hop>& hops) const {
  for (const node_range targets : item.targets) {
    fan_out(*machine_, here, targets, [&](node_id next, node_range part) {
      hops.push_back({next, part});
    });
  }
}

job::any interval_routing::job_of(const packet& item) const {
  return as_job(item);
}

std::unique_ptr<const routing> make_routing(const partitioned_model& model) {
  if (model.slot_routing() != nullptr) {
    return make_slot_routing(model);
  }
  return std::make_unique<interval_routing>(model.nodes());
}

}  // namespace ganglion
