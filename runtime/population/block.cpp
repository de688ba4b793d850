#include "population/block.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ganglion/detail/overloaded.hpp>

#include "population/flatten.hpp"

namespace ganglion {

namespace {

unit_instance instantiate(const model_context& model, layer_id layer) {
  const ganglion::layer& description = model.original().net().at(layer);
  parameters keys(description.parameters);
  return {model.types(), description.unit_type, keys, description.sites, model.simd().unit_loops};
}

}  // namespace

void firing_record::merge(firing_record&& other) {
  count += other.count;
  work += other.work;
  is_unsettled |= other.is_unsettled;
  if (other.spikes.empty() && !other.diverged && other.events.empty() && other.requests.empty()) {
    return;
  }
  move_append(spikes, other.spikes);
  keep_first(diverged, std::move(other.diverged));
  std::ranges::copy(other.events, std::back_inserter(events));
  std::ranges::move(other.requests, std::back_inserter(requests));
}

block::block(const model_context& model, layer_id layer, std::span<const std::uint32_t> members,
             const latch_layouts& slots, mail_loan mail)
    : model_(&model),
      layer_(layer),
      instance_(instantiate(model, layer)),
      store_(model, layer, members, definition()),
      choices_(model.seed(), "process", index_of(layer)),
      meter_(model.records_jobs() ? std::make_unique<work_meter>(model, layer, members, slots)
                                  : nullptr),
      readings_(definition().inputs.size()),
      chosen_(definition().processes.size()) {
  definition().members = members;
  definition().net = &model.net();
  definition().layer = layer;
  definition().should_give_up = [&model] { return model.is_asked_to_stop(); };
  if (definition().uses_mail()) {
    definition().mail = &mail_.emplace(model, definition(), mail);
  }
  if (definition().is_free_standing && !definition().inputs.empty()) {
    inboxes_ = std::make_unique<inbox_readers>(model, unit_ref{layer, members.front()}, slots);
  }
  if (const unit_definition& type = definition(); type.is_free_standing && type.is_event_driven() &&
                                                  type.processes.size() == 1 &&
                                                  type.processes.front()->posts->empty()) {
    only_hears_ = type.processes.front().get();
    takes_any_message_ = std::ranges::none_of(
        only_hears_->handlers, [](const event_handler& each) { return bool(each.accepts); });
  }
  const auto is_old = [&](std::uint32_t member) {
    return !model.is_newborn(model.schema().id_of(layer, member));
  };
  create(std::ranges::partition_point(members, is_old) - members.begin());
}

unit_id block::id_of(std::size_t index) const {
  return model_->schema().id_of(layer_, definition().members[index]);
}

std::string block::describe_code(std::string_view what, std::string_view process) const {
  const layer& own = model_->net().at(layer_);
  const std::string part =
      process.empty() ? std::string(what) : fmt::format("{} {}", what, excerpt(process));
  return fmt::format("in layer {}, {} of the type {}", excerpt(own.name), part,
                     excerpt(own.unit_type));
}

GANGLION_FLATTEN void block::take_turn(const turn_call& call, const selection& units,
                                       const latch_set& latches, firing_record& record) {
  definition().tick = call.tick;
  is_in_trial_ = call.program->question != turn_program::trial::none;
  if (mail_) {
    mail_->begin_turn(call.time);
  }
  if (only_hears_ != nullptr && !is_in_trial_ && !call.program->processes.empty() &&
      store_.clamps()[0] == 0) {
    return hear_events(call, units, record);
  }
  if (call.spike_inputs != nullptr) {
    return take_spiking_step(call, free_among(units), record);
  }
  read_signals(latches);
  if (call.program->processes.empty()) {
    return;
  }
  const selection& movable = free_among(units);
  if (call.program->question == turn_program::trial::is_unsettled) {
    record.is_unsettled |= !is_settled(*call.program, movable);
    return;
  }
  choose_processes(call, movable);
  if (call.program->question == turn_program::trial::is_ready) {
    record.is_unsettled |= !held_.empty() || !std::ranges::all_of(chosen_, &selection::empty);
    std::ranges::for_each(chosen_, &selection::clear);
    return;
  }
  for (const std::size_t process : call.program->processes) {
    if (!chosen_[process].empty()) {
      fire(process, call, latches, record);
    }
    // A clamped unit posts its outputs again, or its readers' guards would starve.
    for (const std::size_t output : *definition().processes[process]->posts) {
      store_.posted(output).set(held_, stamp_posted_in(call.tick));
    }
  }
  count_updates(held_, call, record);
  take_requests(record.requests);
}

// With one process and one unit there is nothing to choose, and a turn is mostly that choosing.
void block::hear_events(const turn_call& call, const selection& unit_alone, firing_record& record) {
  const process_definition& process = *only_hears_;
  const unit own(0, 0, 0);
  if (!(takes_any_message_ && mail_->messages_waiting(own) > 0) &&
      !call_own("a condition of the process", process.name,
                [&] { return mail_->has_event(own, process); })) {
    return;
  }
  run_body(process, unit_alone);
  record.work.updates += meter_ ? 1 : 0;
  count_updates(unit_alone, call, record);
  if (definition().edits_the_net) {
    take_requests(record.requests);
  }
}

void block::read_signals(const latch_set& latches) {
  for (std::size_t input = 0; input < readings_.size(); ++input) {
    if (definition().inputs[input]->is_site() || definition().spiking) {
      continue;
    }
    if (inboxes_) {
      const std::uint64_t used = store_.used(input)[0];
      const bool takes_all = used == 0 && definition().starts_fresh;
      readings_[input] =
          inboxes_->read(input, latches, takes_all ? std::nullopt : std::optional(used),
                         *definition().inputs[input]);
    } else {
      const projection_id only = model_->schema().at(layer_).projections_by_input[input].front();
      const latch& source = latches[model_->net().projections()[index_of(only)].source];
      readings_[input] = {source.values(), &source.stamps};
    }
  }
}

const selection& block::free_among(const selection& units) {
  held_.clear();
  if (store_.clamps().is_uniform() && store_.clamps()[0] == 0) {
    return units;
  }
  free_.clear();
  units.for_each(
      [&](std::size_t index) { (store_.clamps()[index] != 0 ? held_ : free_).add(index); });
  return free_;
}

void block::take_requests(std::vector<edit_request>& requests) {
  for (auto& [index, change] : definition().requests) {
    requests.push_back({id_of(index), definition().tick, std::move(change)});
  }
  definition().requests.clear();
}

// A site that a process does not declare may hold anything, and that would depend on the machine.
void block::show_inputs(const process_definition& process) {
  for (std::size_t index = 0; index < readings_.size(); ++index) {
    input_definition& input = *definition().inputs[index];
    if (input.is_site() && std::ranges::find(*process.reads, index) == process.reads->end()) {
      unread_.resize(
          std::max(unread_.size(), store_.lanes() * store_.stride() * input.value_floats),
          std::numeric_limits<float>::quiet_NaN());
      input.data = unread_.data();
    } else {
      input.data = readings_[index].values.data;
      input.lane_stride = readings_[index].values.lane_stride;
    }
  }
}

bool block::is_fresh(std::size_t input, std::size_t index) const {
  const std::uint64_t used = store_.used(input)[index];
  return (*readings_[input].stamps)[index] > used ||
         (used == 0 && definition().starts_fresh &&
          !model_->schema().at(layer_).projections_by_input[input].empty());
}

bool block::is_ready(std::size_t process, std::size_t index) {
  const process_definition& guard = *definition().processes[process];
  return std::ranges::all_of(guard.fresh, [&](auto input) { return is_fresh(input, index); }) &&
         (!guard.waits_for_an_event || has_event(guard, index, is_in_trial_)) &&
         holds_in_some_lane(guard, index);
}

bool block::has_event(const process_definition& process, std::size_t index, bool or_later) {
  for (std::size_t input = 0; inboxes_ && input < readings_.size(); ++input) {
    if (!definition().inputs[input]->parent && is_fresh(input, index)) {
      return true;
    }
  }
  show_inputs(process);
  const unit own(index, 0, store_.stride());
  return mail_ && ((or_later && mail_->expects_timer(own, process)) ||
                   call_own("a condition of the process", process.name,
                            [&] { return mail_->has_event(own, process); }));
}

bool block::holds_in_some_lane(const process_definition& guard, std::size_t index) {
  if (!guard.condition) {
    return true;
  }
  show_inputs(guard);
  for (std::size_t lane = 0; lane < store_.lanes(); ++lane) {
    if (call_own("the guard of the process", guard.name,
                 [&] { return guard.condition(unit(index, lane, store_.stride())); })) {
      return true;
    }
  }
  return false;
}

bool block::guards_are_uniform(const turn_program& program) const {
  return std::ranges::all_of(program.processes, [&](std::size_t process) {
    const process_definition& guard = *definition().processes[process];
    return !guard.condition && !guard.waits_for_an_event &&
           std::ranges::all_of(guard.fresh, [&](std::size_t input) {
             return readings_[input].stamps->is_uniform() && store_.used(input).is_uniform();
           });
  });
}

void block::find_ready(const turn_program& program, std::size_t index) {
  ready_.clear();
  for (const std::size_t process : program.processes) {
    if (is_ready(process, index)) {
      ready_.push_back(process);
    }
  }
  if (ready_.empty() && !first_waiting_ && !program.processes.empty()) {
    note_obstacles(program, index);
  }
}

void block::choose_processes(const turn_call& call, const selection& units) {
  first_waiting_.reset();
  for (selection& chosen : chosen_) {
    chosen.clear();
  }
  if (!units.empty() && guards_are_uniform(*call.program)) {
    find_ready(*call.program, units.extent().first);
    if (ready_.size() == 1) {
      chosen_[ready_.front()] = units;
    }
    if (ready_.size() <= 1) {
      return;
    }
  }
  units.for_each([&](std::size_t index) {
    find_ready(*call.program, index);
    const auto count = static_cast<std::uint32_t>(ready_.size());
    if (count > 0) {
      const draw which{.subject = definition().members[index], .moment = call.tick};
      chosen_[ready_[count == 1 ? 0 : choices_.below(count, which)]].add(index);
    }
  });
}

void block::note_obstacles(const turn_program& program, std::size_t index) {
  first_waiting_ = index;
  obstacles_.clear();
  for (const std::size_t process : program.processes) {
    obstacle& noted = obstacles_.emplace_back(obstacle{process});
    std::ranges::copy_if(definition().processes[process]->fresh,
                         std::back_inserter(noted.stale_inputs),
                         [&](std::size_t input) { return !is_fresh(input, index); });
    const process_definition& guard = *definition().processes[process];
    noted.lacks_an_event = guard.waits_for_an_event && !has_event(guard, index, false);
  }
}

void block::run_body(const process_definition& process, const selection& units,
                     block_mail::occasion occasion) {
  if (!process.body) {
    return;
  }
  show_inputs(process);
  if (mail_) {
    mail_->set_occasion(occasion);
  }
  call_own("the process", process.name, [&] {
    for (const index_range run : units.runs()) {
      process.body({run.first, run.end, store_.lanes(), store_.stride()});
    }
  });
  if (mail_) {
    mail_->set_occasion(block_mail::occasion::hook);
  }
}

void block::use_up_what_is_fresh(std::uint64_t tick) {
  for (std::size_t input = 0; input < readings_.size(); ++input) {
    input_definition& port = *definition().inputs[input];
    port.is_fresh = !port.parent && is_fresh(input, 0);
    if (port.is_fresh) {
      store_.used(input).set(0, stamp_visible_in(tick));
    }
  }
}

void block::fire(std::size_t index, const turn_call& call, const latch_set& latches,
                 firing_record& record) {
  const process_definition& process = *definition().processes[index];
  const selection& units = chosen_[index];
  if (definition().is_free_standing) {
    use_up_what_is_fresh(call.tick);
  }
  definition().own_operations = 0;
  run_body(process, units);
  check_outputs(process, units, call.tick, record);
  for (const std::size_t input : process.fresh) {
    store_.used(input).set(units, stamp_visible_in(call.tick));
  }
  for (const std::size_t output : *process.posts) {
    if (!definition().fields[output]->is_withheld) {
      store_.posted(output).set(units, stamp_posted_in(call.tick));
    }
  }
  if (meter_) {
    record.work += {meter_->connections_read(process, units, latches, store_.lanes()) +
                        definition().own_operations,
                    store_.lanes() * meter_->connections_commanded(process, units),
                    store_.lanes() * units.count()};
  }
  count_updates(units, call, record);
}

void block::count_updates(const selection& units, const turn_call& call, firing_record& record) {
  record.count += units.count();
  if (call.counts != accounting_level::traffic_and_updates || units.empty()) {
    return;
  }
  store_.fire_counts().increment(units);
  if (call.records_fires) {
    units.for_each([&](std::size_t fired) {
      record.events.push_back({call.tick, id_of(fired), store_.fire_counts()[fired], layer_,
                               definition().members[fired]});
    });
  }
}

void block::issue_commands(const std::function<void(std::size_t, const command&)>& send) {
  for (std::size_t process = 0; process < chosen_.size(); ++process) {
    if (chosen_[process].empty()) {
      continue;
    }
    for (const command_definition& planned : definition().processes[process]->commands) {
      command_.verb = planned.verb;
      command_.units = &chosen_[process];
      command_.arguments = {store_.values(planned.field).floats(), store_.lanes(), store_.stride()};
      command_.scalars.clear();
      for (const auto& read : planned.scalars) {
        command_.scalars.push_back(read());
      }
      send(planned.site, command_);
    }
    chosen_[process].clear();
  }
}

std::string block::describe_wait() const {
  std::vector<std::string> reasons;
  for (const obstacle& noted : obstacles_) {
    std::vector<std::string> lacks;
    lacks.reserve(noted.stale_inputs.size());
    for (const std::size_t input : noted.stale_inputs) {
      lacks.push_back(fmt::format("a fresh '{}'", definition().inputs[input]->name));
    }
    if (noted.lacks_an_event) {
      lacks.push_back(describe_events(*definition().processes[noted.process], definition()));
    }
    if (lacks.empty()) {
      lacks.emplace_back("its condition");
    }
    reasons.push_back(fmt::format("for {} to run '{}'", fmt::join(lacks, " and "),
                                  definition().processes[noted.process]->name));
  }
  return fmt::format("unit {} of layer {} waits {}", definition().members[*first_waiting_],
                     excerpt(model_->net().at(layer_).name), fmt::join(reasons, ", or "));
}

void block::answer(const query::any& question, query_answer& result) {
  if (auto& spiking = definition().spiking) {
    const auto* copying = std::get_if<query::copy>(&question);
    spiking->is_stale |= (copying != nullptr && copying->source != nullptr) ||
                         std::holds_alternative<query::assign>(question) ||
                         std::holds_alternative<query::fill>(question) ||
                         std::holds_alternative<query::reset>(question) ||
                         std::holds_alternative<query::shake>(question);
  }
  std::visit(overloaded{[&](const query::waits&) {
                          // A `mail_store` speaks for units whose turns it passes over.
                          if (first_waiting_ && !definition().is_event_driven()) {
                            result.waits.push_back(
                                {{layer_, definition().members[*first_waiting_]}, describe_wait()});
                          }
                        },
                        [&](const query::finiteness&) { check_other_fields(0, result.diverged); },
                        [&](const query::reset&) {
                          store_.reset();
                          create(0);
                          definition().requests.clear();  // They were granted the first time.
                        },
                        [&](const query::shake& asked) { shake(asked); },
                        [&](const query::first_spikes&) {
                          find_spikes_anew();
                          list_spikes(0, result.spikes);
                        },
                        [&](const query::rewire&) {
                          definition().net = &model_->net();
                          if (meter_) {
                            meter_->rewire();
                          }
                          if (inboxes_) {
                            inboxes_->rewire();
                          }
                        },
                        [&](const query::retire& asked) {
                          retire(*asked.units);
                          take_requests(result.requests);
                        },
                        [&](const auto&) { store_.answer(question, result); }},
             question);
}

}  // namespace ganglion
