// What a block does outside its turns: its units' hooks, and the judging of whether they are
// settled.

#include "population/block.hpp"

namespace ganglion {

void block::create(std::size_t first) {
  if (definition().on_create) {
    definition().tick = 0;
    definition().random = randomness(model_->seed(), "creation", index_of(layer_));
    call_own("on_create", "", [&] {
      definition().on_create({first, definition().members.size(), store_.lanes(), store_.stride()});
    });
  }
  definition().random = randomness(model_->seed(), "noise", index_of(layer_));
}

void block::retire(const std::set<unit_ref>& doomed) {
  const auto members = definition().members;
  definition().tick = 0;  // The tick of its last turn would depend on the grain.
  for (auto each = doomed.lower_bound({layer_, members.front()});
       definition().on_remove && each != doomed.upper_bound({layer_, members.back()}); ++each) {
    if (const auto found = std::ranges::lower_bound(members, each->member);
        *found == each->member) {
      const std::size_t index = found - members.begin();
      call_own("on_remove", "", [&] {
        definition().on_remove({index, index + 1, 1, store_.stride()});
      });
    }
  }
}

void block::shake(const query::shake& asked) {
  const randomness random(model_->seed(), "shake", index_of(layer_));
  const auto shake_one = [&](unit u) {
    const auto lane = static_cast<std::uint32_t>(u.lane());
    draw which{definition().members[u.index()], asked.number, lane << 8U};
    if (definition().on_shake) {
      return definition().on_shake(u, asked.temperature, random.uniform(which));
    }
    for (const auto& field : definition().fields) {
      if (field->role == field_role::output && field->element == element_of<float>()) {
        ++which.variant;
        static_cast<float*>(field->data)[u.cell()] +=
            asked.temperature * static_cast<float>(random.normal(which));
      }
    }
  };
  definition().tick = asked.number;
  for (std::size_t index = 0; index < definition().members.size(); ++index) {
    for (std::size_t lane = 0; lane < store_.lanes() && store_.clamps()[index] == 0; ++lane) {
      call_own("on_shake", "", [&] { shake_one(unit(index, lane, store_.stride())); });
    }
  }
  definition().requests.clear();
}

bool block::holds_for_all(std::string_view hook, const std::function<bool(unit)>& condition,
                          const selection& units) {
  for (std::size_t input = 0; input < readings_.size(); ++input) {
    definition().inputs[input]->data = readings_[input].values.data;
    definition().inputs[input]->lane_stride = readings_[input].values.lane_stride;
  }
  bool holds = true;
  units.for_each([&](std::size_t index) {
    for (std::size_t lane = 0; holds && lane < store_.lanes(); ++lane) {
      holds = call_own(hook, "", [&] { return condition(unit(index, lane, store_.stride())); });
    }
  });
  return holds;
}

// Freshness is left aside: a process that waits for it may yet run, and change the unit.
bool block::is_settled(const turn_program& program, const selection& units) {
  if (!definition().can_settle()) {
    return units.empty();
  }
  if (definition().is_settled) {
    return holds_for_all("settled_when", definition().is_settled, units);
  }
  if (definition().is_deterministic &&
      !holds_for_all("deterministic_when", definition().is_deterministic, units)) {
    return false;
  }
  return std::ranges::none_of(program.processes, [&](std::size_t index) {
    return would_act(*definition().processes[index], units);
  });
}

bool block::would_act(const process_definition& process, const selection& units) {
  selection able;
  units.for_each([&](std::size_t unit) {
    if ((!process.waits_for_an_event || has_event(process, unit, true)) &&
        holds_in_some_lane(process, unit)) {
      able.add(unit);
    }
  });
  if (able.empty() || process.waits_for_an_event || !process.commands.empty()) {
    return !able.empty();
  }
  const bool is_changed =
      store_.is_changed_by([&] { run_body(process, able, block_mail::occasion::trial); });
  return (mail_ && mail_->has_acted()) || is_changed;
}

void block::check_outputs(const process_definition& process, const selection& units,
                          std::uint64_t tick, firing_record& record) {
  if (!definition().must_stay_finite) {
    return;
  }
  if (!definition().not_finite.empty()) {
    keep_first(record.diverged, {{tick, layer_, std::exchange(definition().not_finite, {})}});
  }
  for (const std::size_t output : *process.posts) {
    if (!store_.is_finite(output, units)) {
      keep_first(record.diverged,
                 {{tick, layer_, "the output " + excerpt(definition().fields[output]->name)}});
    }
  }
}

void block::check_other_fields(std::uint64_t tick, std::optional<divergence>& first) const {
  selection all;
  all.add({0, definition().members.size()});
  for (std::size_t index = 0; index < definition().fields.size(); ++index) {
    const field_definition& field = *definition().fields[index];
    const bool is_property = field.role == field_role::property;
    if (definition().must_stay_finite && (is_property || definition().spiking) &&
        !store_.is_finite(index, all)) {
      keep_first(first,
                 {{tick, layer_,
                   (is_property ? "the property " : "the variable ") + excerpt(field.name)}});
    }
  }
}

}  // namespace ganglion
