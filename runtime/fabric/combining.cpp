#include "fabric/combining.hpp"

#include <algorithm>

namespace ganglion {

std::size_t parts_of(const partitioned_model& model, node_id here, channel_id reduction) {
  const layer_id layer = model.schema().at(reduction).layer;
  return model.reduction_tree(layer).child_count(here) +
         (model.members_on(layer, here).empty() ? 0 : 1);
}

std::optional<combined_parts> combine_part(const partitioned_model& model, node_id here,
                                           std::vector<pending_reduction>& pending, packet item) {
  auto& part = std::get<content::partial>(item.content);
  const channel_id reduction = part.channel;
  const channel_schema& channel = model.schema().at(reduction);
  auto sum = std::ranges::find_if(pending, [&](const pending_reduction& known) {
    return known.tick == item.tick && known.total.channel == reduction;
  });
  if (sum == pending.end()) {
    // A partial result has one receiver, so its bytes can be changed in place.
    sum = pending.insert(sum, {item.tick, std::move(part), parts_of(model, here, reduction)});
  } else {
    for (std::size_t at = 0; at < part.values.size(); at += channel.element.size) {
      channel.reduction->combine(sum->total.values.data() + at, part.values.data() + at);
    }
    sum->total.stamp = std::max(sum->total.stamp, part.stamp);
  }
  if (--sum->parts_missing > 0) {
    return std::nullopt;
  }
  content::partial total = std::move(sum->total);
  pending.erase(sum);
  if (const auto parent = model.reduction_tree(channel.layer).parent(here)) {
    return {
        {{here, to_node(*parent), item.tick, item.is_traffic, std::move(total)}, reduction, false}};
  }
  return {{{here, to_nodes(model.whole_readers(reduction)), item.tick, item.is_traffic,
            content::reduced{reduction, std::move(total.values), total.stamp}},
           reduction,
           total.is_watched}};
}

}  // namespace ganglion
