#include "simulation/snapshots.hpp"

#include "population/fields.hpp"

namespace ganglion {

snapshot save_state(deployment& net) {
  const schema& types = net.model().schema();
  run_position& position = net.position();
  snapshot saved{position.steps, position.micro_steps, position.ticks, position.shakes,
                 position.lanes};
  for (std::size_t index = 0; index < types.layer_count(); ++index) {
    auto& fields = saved.layers.emplace_back();
    for (const named_field& field : fields_of(types, id_at<layer_id>(index))) {
      fields.emplace(field.name, net.gather(id_at<layer_id>(index), field.name));
    }
  }
  for (std::size_t index = 0; index < types.channel_count(); ++index) {
    const auto channel = id_at<channel_id>(index);
    if (std::holds_alternative<channel::feed>(types.net().at(channel))) {
      const auto& last = position.feeds[channel];
      const auto bytes = last.values.bytes();
      saved.feeds.push_back({channel, {bytes.begin(), bytes.end()}, last.stamp});
    }
  }
  saved.bound = position.bound;
  saved.clock = net.save_clock();
  return saved;
}

void restore_state(deployment& net, const snapshot& saved) {
  const schema& types = net.model().schema();
  bool fits = saved.layers.size() == types.layer_count();
  for (std::size_t index = 0; fits && index < saved.layers.size(); ++index) {
    fits = saved.layers[index].size() == fields_of(types, id_at<layer_id>(index)).size();
  }
  for (const auto& feed : saved.feeds) {
    fits = fits && index_of(feed.channel) < types.channel_count() &&
           (feed.bytes.empty() || feed.bytes.size() == types.at(feed.channel).bytes(saved.lanes));
  }
  if (!fits) {
    throw input_error("this snapshot is of another network");
  }
  net.set_lanes(saved.lanes);
  for (std::size_t index = 0; index < saved.layers.size(); ++index) {
    for (const auto& [name, values] : saved.layers[index]) {
      field_values typed = values;
      // A file tells only the size of a value.
      const element_type wanted = find_field(types, id_at<layer_id>(index), name).element;
      if (typed.element == element_type() && typed.element.size == wanted.size) {
        typed.element = wanted;
      }
      net.assign(id_at<layer_id>(index), name, std::move(typed));
    }
  }
  run_position& position = net.position();
  position.steps = saved.steps;
  position.micro_steps = saved.micro_steps;
  position.ticks = saved.ticks;
  position.shakes = saved.shakes;
  for (const auto& feed : saved.feeds) {
    position.feeds[feed.channel] = {payload::copy_of(feed.bytes), feed.stamp};
  }
  position.bound = saved.bound;
  net.restore_clock(saved.clock);
}

}  // namespace ganglion
