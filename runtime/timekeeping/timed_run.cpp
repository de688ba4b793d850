#include "timekeeping/timed_run.hpp"

#include <algorithm>
#include <utility>

#include "timekeeping/bound_tree.hpp"

namespace ganglion {

namespace {

/// The host hears of events, and may stop the run, at least so often.
constexpr std::size_t events_between_breaks = 16384;

}  // namespace

timed_run::timed_run(timed_surroundings& around, timed_machine& machine, call_progress progress,
                     mail_progress mail, std::shared_ptr<const program> script,
                     const connection_census& census)
    : around_(&around),
      machine_(&machine),
      now_(std::move(progress)),
      mail_(std::move(mail)),
      has_mail_(around.model->schema().has_mailbox_or_timer() ||
                around.model->schema().is_spiking() || around.model->controllers().is_active()),
      script_(std::move(script)),
      layout_(*around.model, *script_, census, *around.feeds),
      holders_(list_holders(*around.model)),
      scratch_(layout_.pes.size()) {
  around.carrier.work_on(machine, now_.mail, around.events.log.hops);
  if (now_.pes.empty()) {
    start();
  }
  for (const auto& [pe, time] : mail_.alarms) {
    alarms_.emplace(time, pe);
  }
  consider_all_controllers();
}

void timed_run::start() {
  const std::uint64_t first = now_.first_step;
  now_.timing = script_->timing;
  now_.told = now_.released = now_.fed = now_.most_begun = now_.most_ended = first;
  now_.pes.assign(layout_.pes.size(), {.ended = first, .seen_from = now_.first_tick});
  now_.bound_tree = plant_bound_tree(around_->model->nodes(), layout_.workers, first);
  now_.meeting = first;
  start_controllers();
  survey();
  for (const node_id pe : holders_) {
    if (script_->state_hash != hash_scope::nothing && layout_of(pe).turns.empty()) {
      fill_turn(pe, 0, false).hashes = script_->state_hash;
      send_turn(pe);
      await(pe);
      now_.resting_hash += at(pe).outcome.hash;
    }
  }
}

void timed_run::survey() {
  for (const node_id pe : layout_.workers) {
    at(pe).steps_heard.clear();
    for (const pe_layout::source& source : layout_of(pe).sources) {
      at(pe).steps_heard.push_back(at(source.second).ended);
    }
  }
}

void timed_run::follow(std::shared_ptr<const program> script, const connection_census* census) {
  script_ = std::move(script);
  if (census != nullptr) {
    layout_ = call_layout(*around_->model, *script_, *census, *around_->feeds);
    survey();
    if (now_.is_exact) {  // Each PE must count the packets of its new sources from a meeting on.
      now_.meeting = now_.most_begun;
    }
  }
  if (std::exchange(now_.timing.bound, script_->timing.bound) == script_->timing.bound) {
    return;
  }
  if (now_.timing.lets_units_run_ahead()) {
    now_.is_exact = false;
    now_.meeting = now_.requests.empty() ? std::nullopt : now_.meeting;
  } else {
    now_.meeting = now_.most_begun;
  }
  release_pes();
}

step_in_progress& timed_run::step_after(std::uint64_t steps) {
  now_.steps.resize(std::max<std::size_t>(now_.steps.size(), steps - now_.told + 1));
  return now_.steps[steps - now_.told];
}

std::uint64_t timed_run::next_tick(node_id pe) const {
  const pe_progress& own = now_.pes[index_of(pe)];
  const auto& turns = layout_of(pe).turns;
  if (turns.empty()) {
    return UINT64_MAX;
  }
  return tick_after(own.ended) + turns[own.turn].phase;
}

void timed_run::meet() {
  come_to_rest();
  now_.meeting.reset();
  now_.is_exact = !now_.timing.lets_units_run_ahead();
  for (const node_id pe : layout_.workers) {
    at(pe).heard_by_tick.clear();
    at(pe).first_incomplete_tick = tick_after(now_.told);
  }
  if (goes_tick_by_tick()) {
    open_next_tick();
  }
}

void timed_run::release_pes() {
  for (std::size_t node = 0; keeps_a_bound() && node < now_.bound_tree.size(); ++node) {
    tell_progress(id_at<node_id>(node));
  }
  std::ranges::for_each(layout_.workers, [this](node_id pe) { consider(pe); });
}

std::optional<reached_step> timed_run::advance(const host_services& host) {
  around_->carrier.record_hops(host.recording.hops);
  records_work_ = host.recording.work;
  suspension_ = host.suspension;
  if (now_.meeting && now_.told >= *now_.meeting) {
    meet();
  }
  host_ = &host;
  const bool is_released = std::exchange(now_.released, now_.told) < now_.told;
  if (std::exchange(now_.has_rested, false) || (is_released && now_.is_exact)) {
    release_pes();
  }
  send_feeds();
  for (std::size_t events = 0; events < events_between_breaks; ++events) {
    if (is_step_reached() || around_->events.diverged) {
      break;
    }
    if (machine_->has_event_now() || !(end_instant() || try_to_ring_alarm())) {
      if (machine_->is_at_rest()) {
        throw run_error("the simulated clock has stopped, though steps are left");
      }
      take(machine_->next());
    }
  }
  host_ = nullptr;
  return is_step_reached() ? std::optional(tell_step()) : std::nullopt;
}

void timed_run::take(const timed_machine::happening& event) {
  if (event.is_wake) {
    wake(event.node);
  } else if (event.ticket != timed_machine::none) {
    if (now_.call.counts != accounting_level::nothing) {
      around_->carrier.count(event);
    }
    if (event.is_delivery) {
      deliver(event.node, event.ticket);
    }
  }
}

// Turns begin last in their instant, so that they read all that arrives in it.
bool timed_run::end_instant() {
  if (now_.is_lead_unmeasured) {
    note_leads();
  }
  if (has_mail_ && (end_controllers_ticks() || try_to_open_next_tick())) {
    return true;
  }
  if (!now_.ready.empty()) {
    begin_turns();
    return true;
  }
  return now_.steps.front().pes_asleep > 0 && pass_sleepers();
}

void timed_run::note_leads() {
  const auto open = std::ranges::find_if(now_.steps, [&](const step_in_progress& step) {
    return step.pes_ended < layout_.workers.size();
  });
  const std::uint64_t slowest = now_.told + (open - now_.steps.begin());
  around_->events.lead_max = std::max(around_->events.lead_max, now_.most_ended - slowest);
  for (const node_id pe : just_ended_) {
    untold_reads_.resize(std::max(untold_reads_.size(), index_of(pe) + 1));
    around_->events.leads.push_back({tick_after(at(pe).ended) - 1, pe, at(pe).ended - slowest,
                                     std::exchange(untold_reads_[index_of(pe)], {})});
  }
  just_ended_.clear();
  now_.is_lead_unmeasured = false;
}

// A sleeper has had its turn once it has heard all that it would have under bound 0, and only
// sleepers are left in the step.
bool timed_run::pass_sleepers() {
  const step_in_progress& step = now_.steps.front();
  if (now_.late_postings > 0 || step.pes_ended + step.pes_asleep < layout_.workers.size()) {
    return false;
  }
  if (step.pes_ended == 0 && !alarms_.empty() && mail_.restless.empty()) {
    return false;  // Steps in which nothing happens would take no time, and no alarm would ring.
  }
  for (const node_id pe : layout_.workers) {
    if (at(pe).ended == now_.told) {
      --now_.steps.front().pes_asleep;
      end_step(pe);
      ++step_after(at(pe).ended).pes_asleep;
    }
  }
  return true;
}

void timed_run::end_step(node_id pe) {
  pe_progress& own = at(pe);
  ++step_after(own.ended).pes_ended;
  own.turn = 0;
  now_.most_ended = std::max(now_.most_ended, ++own.ended);
  now_.most_begun = std::max(now_.most_begun, own.ended);
  if (is_counted() && now_.timing.lets_units_run_ahead()) {
    just_ended_.push_back(pe);
    now_.is_lead_unmeasured = true;
  }
  tell_progress(pe);
}

bool timed_run::is_idle_everywhere() {
  return now_.postings == 0 && mail_.restless.empty() &&
         std::ranges::all_of(layout_.workers, [&](node_id pe) {
           return at(pe).idle_turns >= layout_of(pe).turns.size() && !at(pe).has_unread_values;
         });
}

bool timed_run::is_step_reached() {
  const step_in_progress& step =
      now_.steps.empty() ? now_.steps.emplace_back() : now_.steps.front();
  return step.pes_ended == layout_.workers.size() && step.watched.size() == layout_.watched;
}

reached_step timed_run::tell_step() {
  reached_step reached{std::move(now_.steps.front())};
  now_.steps.pop_front();
  ++now_.told;
  now_.most_begun = std::max(now_.most_begun, now_.told);
  now_.late_postings += reached.step.postings_on_the_way;
  reached.step.hash += now_.resting_hash;
  std::ranges::stable_sort(reached.step.watched, {}, &packet::tick);
  reached.is_silent = reached.step.fired == 0 &&
                      ((now_.is_exact && !has_mail_) || (alarms_.empty() && is_idle_everywhere()));
  consider_all_controllers();
  if (now_.meeting == now_.told) {
    reached.requests = std::exchange(now_.requests, {});
  }
  return reached;
}

void timed_run::pause() {
  host_ = nullptr;
  std::ranges::for_each(layout_.workers, [this](node_id pe) { await(pe); });
  hand_over(holders_);
}

void timed_run::come_to_rest() {
  host_ = nullptr;
  for (bool is_moving = true; is_moving;) {
    if (!machine_->has_event_now() && now_.is_lead_unmeasured) {
      note_leads();
    }
    if (!machine_->has_event_now() && end_controllers_ticks()) {
      continue;
    }
    if (machine_->is_at_rest()) {
      is_moving = hurry_a_controller();
    } else {
      take(machine_->next());
    }
  }
  if (goes_tick_by_tick() && mail_.turns_open == 0) {
    open_next_tick();
  }
  mail_.waits_for_alarm = false;
  const auto is_ahead = [&](node_id pe) { return at(pe).ended > now_.told || at(pe).turn > 0; };
  if (now_.is_exact && std::ranges::any_of(layout_.workers, is_ahead)) {
    now_.is_exact = false;
    now_.meeting = now_.most_begun;
  }
  pause();
  // The host may now make any guard ready, and change any turn's work.
  for (const node_id pe : layout_.workers) {
    if (at(pe).doing == activity::asleep) {
      --step_after(at(pe).ended).pes_asleep;
    }
    at(pe).doing = activity::waiting;
    at(pe).idle_turns = 0;
    scratch_[index_of(pe)].known_work.clear();
    note_rest_of_turn(pe);
  }
  now_.ready.clear();
  now_.has_rested = true;
}

bool timed_run::has_news_on_the_way() const {
  return now_.news > 0 ||
         std::ranges::any_of(mail_.controllers,
                             [](const auto& each) { return each.second.has_news; }) ||
         std::ranges::any_of(now_.pes, [](const pe_progress& each) {
           return each.doing == activity::computing && !each.outcome.changed.empty();
         });
}

bool timed_run::is_anyone_ahead_of(const std::map<node_id, kept_fields>& kept) const {
  return std::ranges::any_of(layout_.workers, [&](node_id pe) {
    const pe_progress& own = now_.pes[index_of(pe)];
    return own.last_turn_tick >= tick_after(now_.told) && !kept.contains(pe);
  });
}

}  // namespace ganglion
