#include "simulation/snapshots.hpp"

#include "population/fields.hpp"
#include "timekeeping/machine_hash.hpp"
#include "timekeeping/stored_state.hpp"

namespace ganglion {

namespace {

std::optional<snapshot::controller_states> save_controllers(deployment& net) {
  const controller_plan& plan = net.model().controllers();
  if (!plan.is_active()) {
    return std::nullopt;
  }
  // What has passed such controllers cannot be had again by posting the outputs anew.
  const bool needs_latches = plan.changes_results() && plan.sees_outputs();
  net.refresh_latches();
  return {{hash_controllers(net.model()), plan.changes_results(),
           pack_nodes(net.nodes().carry_out(host_command::save_nodes{needs_latches}).nodes)}};
}

void restore_controllers(deployment& net, const std::optional<snapshot::controller_states>& saved) {
  host_command::load_nodes loading;
  if (saved && saved->machine_hash == hash_controllers(net.model())) {
    loading.nodes = unpack_nodes(saved->state);
  } else if (saved && saved->changes_results) {
    throw input_error(
        "it was saved with controllers that change what arrives, so it goes on only with the same "
        "topology, controller and placement in [machine]");
  }
  if (net.model().controllers().is_active()) {
    net.refresh_latches();
    net.nodes().carry_out(std::move(loading));
  }
}

/// Each row of `earlier`, and then what that of `fresh` has beyond it.
field_values overlay(const field_values& earlier, const field_values& fresh) {
  field_values result{fresh.element};
  for (std::uint32_t member = 0; member + 1 < fresh.row_starts.size(); ++member) {
    const auto row = [&](const field_values& all) {
      return std::span(all.bytes)
          .first(all.row_starts[member + 1] * all.element.size)
          .subspan(all.row_starts[member] * all.element.size);
    };
    const auto rest = row(fresh).subspan(std::min(row(earlier).size(), row(fresh).size()));
    result.bytes.insert(result.bytes.end(), row(earlier).begin(), row(earlier).end());
    result.bytes.insert(result.bytes.end(), rest.begin(), rest.end());
    result.row_starts.push_back(result.bytes.size() / fresh.element.size);
  }
  return result;
}

}  // namespace

snapshot save_state(deployment& net, const std::optional<std::filesystem::path>& spool) {
  const schema& types = net.model().schema();
  run_position& position = net.position();
  snapshot saved{position.steps, position.micro_steps, position.ticks, position.shakes,
                 position.lanes};
  for (std::size_t index = 0; index < types.layer_count(); ++index) {
    auto& fields = saved.layers.emplace_back();
    for (const named_field& field : fields_of(types, id_at<layer_id>(index))) {
      field_values& held = fields[field.name];
      if (auto filed = spool ? net.try_to_file(field, *spool) : nullptr) {
        saved.filed[{index, field.name}] = std::move(filed);
      } else {
        held = net.gather(id_at<layer_id>(index), field.name);
      }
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
  net.count_spike_events();
  saved.synaptic_events = position.synaptic_events;
  saved.late_spikes = position.late_spikes;
  saved.clock = net.save_clock();
  saved.controllers = save_controllers(net);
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
      const named_field field = find_field(types, id_at<layer_id>(index), name);
      const auto filed = saved.filed.find({index, name});
      if (filed != saved.filed.end() && net.try_to_assign(field, *filed->second)) {
        continue;
      }
      field_values typed = filed != saved.filed.end()
                               ? filed->second->read({0, filed->second->row_starts().size() - 1})
                               : values;
      // A file tells only the size of a value.
      const element_type wanted = field.element;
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
  net.count_spike_events();
  position.synaptic_events = saved.synaptic_events;
  position.late_spikes = saved.late_spikes;
  net.restore_clock(saved.clock);
  restore_controllers(net, saved.controllers);
}

snapshot graft(const snapshot& earlier, snapshot fresh,
               const std::function<bool(layer_id, std::string_view)>& is_new) {
  if (!earlier.edits.empty() || earlier.layers.size() > fresh.layers.size() ||
      (earlier.clock && earlier.clock->is_under_way)) {
    throw input_error(
        "a net cannot go on from one that has more layers, has been edited, or is under way on the "
        "simulated clock");
  }
  for (std::size_t layer = 0; layer < earlier.layers.size(); ++layer) {
    for (auto& [name, values] : fresh.layers[layer]) {
      const auto old = earlier.layers[layer].find(name);
      if (old == earlier.layers[layer].end() || is_new(id_at<layer_id>(layer), name)) {
        continue;
      }
      if (old->second.row_starts.size() != values.row_starts.size() ||
          old->second.element != values.element) {
        throw input_error(fmt::format("layer {} has another size or type than before", layer + 1));
      }
      values = overlay(old->second, values);
    }
  }
  fresh.steps = earlier.steps;
  fresh.ticks = earlier.ticks;
  fresh.synaptic_events = earlier.synaptic_events;
  fresh.late_spikes = earlier.late_spikes;
  return fresh;
}

}  // namespace ganglion
