#include "population/work_meter.hpp"

#include <numeric>
#include <unordered_map>

namespace ganglion {

work_meter::work_meter(const model_context& model, layer_id layer,
                       std::span<const std::uint32_t> members, const latch_layouts& slots)
    : model_(&model), layer_(layer), members_(members), slots_(&slots) {
  const layer_schema& owner = model.schema().at(layer);
  const auto& inputs = owner.definition().inputs;
  // The PE counts the events of synapses.
  for (std::size_t input = 0; input < inputs.size() && !inputs[input]->takes_spikes; ++input) {
    const auto branches =
        std::ranges::count_if(inputs, [&](const auto& other) { return other->parent == input; });
    auto& totals = running_totals_.emplace_back(members.size() + 1, branches);
    for (const projection_id id : owner.projections_by_input[input]) {
      count(model.wiring(id), members, 1, totals);
    }
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
  }
}

void work_meter::rewire() {
  fan_outs_.clear();
  for (const auto& [id, change] : model_->wired().rewirings()) {
    if (model_->net().at(id).target == layer_) {
      auto& totals = running_totals_[model_->schema().at(id).input];
      std::adjacent_difference(totals.begin(), totals.end(), totals.begin());
      const auto targets = change.is_whole ? members_ : change.targets;
      if (change.before) {
        count(*change.before, targets, -1, totals);
      }
      count(model_->wiring(id), targets, 1, totals);
      std::partial_sum(totals.begin(), totals.end(), totals.begin());
    }
  }
}

void work_meter::count(const wiring& wires, std::span<const std::uint32_t> members,
                       std::int64_t sign, std::vector<std::uint64_t>& fan_ins) const {
  std::vector<connection> row;
  for (auto [index, end] = wires.reach_among(members); index < end; ++index) {
    const auto own = std::ranges::lower_bound(members_, members[index]);
    if (own != members_.end() && *own == members[index]) {
      wires.connections_of(members[index], row);
      fan_ins[own - members_.begin() + 1] += sign * std::ssize(row);
    }
  }
}

std::uint64_t work_meter::connections(std::size_t input, const selection& units) const {
  std::uint64_t count = 0;
  for (const index_range run : units.runs()) {
    count += running_totals_[input][run.end] - running_totals_[input][run.first];
  }
  return count;
}

std::uint64_t work_meter::idle_connections(projection_id id, const selection& units,
                                           source_values x, std::size_t lanes) {
  const auto count_uses = [&] {
    const latch_layout& slots = *(*slots_)[index_of(model_->net().at(id).source)];
    std::unordered_map<std::uint32_t, std::uint32_t> by_source;
    std::vector<connection> row;
    units.for_each([&](std::size_t index) {
      model_->wiring(id).connections_of(members_[index], row);
      std::ranges::for_each(row, [&](const connection& one) { ++by_source[one.source]; });
    });
    std::vector<std::pair<std::uint32_t, std::uint32_t>> uses;
    uses.reserve(by_source.size());
    for (const auto& [source, count] : by_source) {
      uses.emplace_back(slots.slot_of(source), count);
    }
    return uses;
  };
  const auto count_idle = [&](const auto& uses) {
    std::uint64_t idle = 0;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      for (const auto& [slot, count] : uses) {
        idle += x.lane(lane)[slot] == 0 ? count : 0;
      }
    }
    return idle;
  };
  if (units.count() < members_.size()) {
    return count_idle(count_uses());
  }
  const auto known = fan_outs_.find(id);
  return count_idle(known != fan_outs_.end() ? known->second : fan_outs_[id] = count_uses());
}

std::uint64_t work_meter::connections_read(const process_definition& process,
                                           const selection& units, const latch_set& latches,
                                           std::size_t lanes) {
  const auto& inputs = model_->schema().at(layer_).definition().inputs;
  std::uint64_t count = 0;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    std::size_t root = input;
    while (const auto parent = inputs[root]->parent) {
      root = *parent;
    }
    if (inputs[input]->is_site() && std::ranges::count(*process.reads, root) > 0) {
      count += lanes * connections(input, units);
      for (const projection_id id : model_->schema().at(layer_).projections_by_input[input]) {
        if (const channel_id source = model_->net().at(id).source;
            model_->schema().at(source).is_events) {
          count -= idle_connections(id, units, latches[source].values(), lanes);
        }
      }
    }
  }
  return count;
}

std::uint64_t work_meter::connections_commanded(const process_definition& process,
                                                const selection& units) const {
  std::uint64_t count = 0;
  for (const command_definition& given : process.commands) {
    count += connections(given.site, units);
  }
  return count;
}

}  // namespace ganglion
