#include "simulation/step_ledger.hpp"

#include <utility>

namespace ganglion {

void step_ledger::announce(std::string activity, std::uint64_t steps) {
  activity_ = std::move(activity);
  activity_is_aside_ = net_->position().is_aside;
  activity_steps_done_ = 0;
  activity_steps_ = steps;
}

void step_ledger::take_step(const step_record& record, bool may_be_stuck) {
  ++call_.done;
  call_.updates += record.fired;
  if (record.fired > 0) {
    silence_allowed_ = record.ahead_max;
  } else if (silence_allowed_ > 0 && call_.script->timing.lets_units_run_ahead()) {
    --silence_allowed_;
  } else if (may_be_stuck && !record.may_wake && !call_.script->may_wake && !call_.step->may_rest &&
             !call_.stuck_step) {
    call_.stuck_step = call_.first_step + call_.done;
  }
  if (call_.step->on_state) {
    call_.step->on_state(record.hash);
  }
}

void step_ledger::count_steps(std::uint64_t steps) {
  run_position& position = net_->position();
  position.steps += call_.is_counted() ? steps : 0;
  activity_steps_done_ += position.is_aside == activity_is_aside_ ? steps : 0;
  observers_->tell(
      progress{activity_, std::min(activity_steps_done_, activity_steps_), activity_steps_,
               net_->model().schema().is_spiking() ? std::optional(net_->model().net().time_step())
                                                   : std::nullopt,
               position.is_aside});
}

void step_ledger::take_events(reply& source, std::uint64_t ticks_complete) {
  keep_first(call_.diverged, std::move(source.units.diverged));
  move_append(requests_, source.units.requests);
  if (call_.is_counted()) {
    leads_.take_from(source);
  }
  source.events.marks.clear();
  observers_->take_from(source.events);
  observers_->release_before(ticks_complete);
  if (call_.is_counted()) {
    leads_.replay_before(ticks_complete, [&](const lead_event& lead) { observers_->tell(lead); });
  }
}

void step_ledger::flush_events() {
  take_timed_events();
  reply rest;
  if (net_->recording().hops) {
    rest = net_->nodes().carry_out(host_command::tally{});
  }
  take_events(rest, net_->position().ticks);
}

std::uint64_t step_ledger::steps_to_look() const {
  const std::uint64_t left = call_.steps - call_.done;
  return call_.is_counted() ? std::min(left, observers_->steps_to_look()) : left;
}

bool step_ledger::may_go_on() const {
  return !call_.is_over() && !net_->model().is_asked_to_stop() && steps_to_look() > 0;
}

void step_ledger::hear(const packet& result) const {
  const auto& heard = std::get<content::reduced>(result.content);
  for (const watcher& listener : call_.step->watchers) {
    if (listener.channel == heard.channel) {
      listener.hear(
          call_.script_step + (result.tick - call_.script_tick) / call_.script->ticks_per_step,
          heard.values.bytes());
    }
  }
}

void step_ledger::take_timed_events() {
  if (timekeeper* clock = net_->clock_in_use()) {
    timed_events events = std::exchange(clock->events(), {});
    keep_first(call_.diverged, events.diverged);
    leads_.note(events.lead_max);
    event_log spikes{.spikes = std::move(events.log.spikes)};  // Some are of steps to come.
    observers_->take_from(spikes);
    observers_->release_spikes_up_to(net_->position().ticks);
    observers_->tell(events.log);
    for (const lead_event& lead : events.leads) {
      observers_->tell(lead);
    }
  }
}

}  // namespace ganglion
