#include "simulation/run_loop.hpp"

#include "pe/transposition.hpp"
#include "simulation/raised_flag.hpp"

namespace ganglion {

namespace {

using clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds epoch_time{10};
constexpr std::uint64_t epoch_steps_limit = 4096;
/// Feeds are made on one core and read on all, so an epoch's should fit the cache they share.
constexpr std::size_t epoch_feed_bytes = std::size_t{1} << 20U;

}  // namespace

run_loop::run_loop(deployment& net, network_editor& editor, pause_points& pauses,
                   observer_set& observers)
    : net_(&net), editor_(&editor), pauses_(&pauses), observers_(&observers) {}

void run_loop::announce(std::string activity, std::uint64_t steps) {
  activity_ = std::move(activity);
  activity_is_aside_ = net_->position().is_aside;
  activity_steps_done_ = 0;
  activity_steps_ = steps;
}

// A run that saves goes on to its next bookmark, where `pause` stops it.
void run_loop::stop_if_asked() const {
  if (!pauses_->has_handler() && is_asked_to_stop()) {
    stop();
  }
}

void run_loop::stop() const {
  throw interrupted(fmt::format("stopped after {}", counted(net_->position().steps, "step")));
}

void run_loop::require_no_callback() const {
  if (is_repeating_) {
    throw input_error("plan: a callback may look at the net, but not run it");
  }
}

void run_loop::begin(const plan& step, std::uint64_t steps) {
  require_no_callback();
  if (step.timing.clock == clock_kind::free && net_->model().records_jobs()) {
    throw input_error("plan: the free clock does not replay, so its machine may have no costs");
  }
  if (step.timing.clock == clock_kind::free && pauses_->has_points()) {
    throw input_error("plan: the free clock has no moment between steps at which to stop or save");
  }
  stop_if_asked();
  net_->nodes().require_idle();
  observers_->start();
  now_ = {&step, steps, net_->position().steps};
  if (!net_->position().is_aside) {
    now_.counts =
        step.is_preparation ? accounting_level::traffic : accounting_level::traffic_and_updates;
  }
  compile_script();
  leads_.start_anew();
  if (now_.is_counted() && steps > 0 && step.timing.is_serial()) {
    leads_.note(std::ranges::max(now_.script->phases, {}, &phase_program::units).units > 1 ? 1 : 0);
  }
}

void run_loop::compile_script() {
  now_.script = std::make_shared<const program>(compile(*now_.step, net_->model().schema()));
  now_.script_step = now_.done;
  now_.script_tick = net_->position().ticks;
  net_->refresh_latches();
}

std::uint64_t run_loop::repeat(const plan& step, std::uint64_t steps, const bookmark* from) {
  require_no_callback();
  net_->position().micro_steps = 0;
  grant_requests();
  begin(step, steps);
  if (from != nullptr) {
    now_.first_step = from->first_step;
    now_.script_step = now_.granted = now_.done = from->steps_done;
    now_.updates = from->updates;
    silence_allowed_ = from->silence_allowed;
    note_progress(from->steps_done);
  }
  has_run_free_ |= step.timing.clock == clock_kind::free;
  const raised_flag repeating(is_repeating_);
  if (step.timing.runs_free()) {
    run_free();
  } else {
    if (from == nullptr && step.on_state) {
      step.on_state(net_->ask(query::hash{now_.script->state_hash}).hash);
    }
    run_between_pauses();
  }
  flush_events();
  report_divergence();
  if (now_.stuck_step) {
    report_deadlock(*now_.stuck_step);
  }
  stop_if_asked();
  return now_.done;
}

void run_loop::micro_step(plan step) {
  if (!step.feeders.empty() || !step.watchers.empty()) {
    throw input_error("plan: a micro-step takes no feeder and no watcher");
  }
  step = {.phases = std::move(step.phases),
          .timing = {step.timing.mode == mode::serial ? mode::serial : mode::random_serial}};
  begin(step, 1);
  run_position& position = net_->position();
  position.micro_steps %= now_.script->ticks_per_step;
  tick_cursor at{position.steps, 0, position.micro_steps};
  for (; at.tick_in_phase >= now_.script->phases[at.phase].ticks; ++at.phase) {
    at.tick_in_phase -= now_.script->phases[at.phase].ticks;
  }
  run_one_tick(host_command::run{now_.script, at, 1, now_.counts, 0, true},
               now_.counts != accounting_level::nothing);
  report_divergence();
  if (++position.micro_steps == now_.script->ticks_per_step) {
    position.micro_steps = 0;
    count_steps(1);
    grant_requests();
    let_observers_look();
  }
}

void run_loop::pause_between_repeats() {
  require_no_callback();
  while (is_asked_to_stop()) {
    if (pauses_->pause(nullptr, {net_->position().steps}, true) != pause_points::outcome::resumed) {
      stop();
    }
  }
}

void run_loop::update_mirror(projection_id mirror) {
  require_no_callback();
  stop_if_asked();
  require_transposable(net_->model().schema(), mirror);
  observers_->start();
  const bool is_traffic = !net_->position().is_aside;
  run_one_tick(host_command::update_mirror{mirror, is_traffic}, is_traffic);
}

void run_loop::run_one_tick(host_command::any given, bool is_traffic) {
  std::uint64_t& tick = net_->position().ticks;
  if (is_traffic) {
    net_->meter().open_steps(tick, 1, 1);
  }
  reply result = net_->nodes().carry_out(std::move(given));
  take_events(result, tick++);
  net_->meter().close_before(tick, result);
  flush_events();
}

std::uint64_t run_loop::epoch_steps_max() const {
  std::size_t bytes = 1;
  for (const feeder& source : now_.step->feeders) {
    bytes += net_->model().schema().at(source.channel).bytes(net_->position().lanes);
  }
  return std::clamp<std::uint64_t>(epoch_feed_bytes / bytes, 1,
                                   goes_step_by_step() ? 1 : epoch_steps_limit);
}

void run_loop::run_between_pauses() {
  let_observers_look();
  while (now_.done < now_.steps && !now_.is_over() && pause()) {
    const std::uint64_t room =
        now_.is_counted() ? pauses_->steps_to_next(net_->position().steps) : UINT64_MAX;
    run_in_epochs(now_.done + std::clamp<std::uint64_t>(steps_to_look(), 1, room));
    let_observers_look();
  }
}

std::uint64_t run_loop::steps_to_look() const {
  const std::uint64_t left = now_.steps - now_.done;
  return now_.is_counted() ? std::min(left, observers_->steps_to_look()) : left;
}

void run_loop::let_observers_look() {
  if (now_.is_counted() && observers_->steps_to_look() == 0) {
    flush_events();
    observers_->look();
  }
}

bool run_loop::pause() {
  bool is_interrupted = is_asked_to_stop();
  if (now_.done > 0) {
    flush_events();
  }
  auto outcome = pause_points::outcome::go_on;
  while (now_.is_counted() && pauses_->has_points()) {
    const bookmark here{now_.first_step, now_.steps, now_.done, silence_allowed_, {}, now_.updates};
    call_state call = now_;
    is_repeating_ = false;
    outcome = pauses_->pause(call.step, here, is_interrupted);
    is_repeating_ = true;
    if (outcome != pause_points::outcome::resumed) {
      break;
    }
    take_up(std::move(call), here);
    is_interrupted = is_asked_to_stop();
  }
  if (is_interrupted && (now_.is_counted() || !pauses_->has_handler())) {
    stop();
  }
  return outcome == pause_points::outcome::go_on;
}

void run_loop::take_up(call_state call, const bookmark& here) {
  net_->position().micro_steps = 0;
  grant_requests();
  now_ = std::move(call);
  silence_allowed_ = here.silence_allowed;
  leads_.start_anew();
  compile_script();
}

void run_loop::run_in_epochs(std::uint64_t end) {
  std::uint64_t& length = now_.epoch_steps;
  length = std::min(length, epoch_steps_max());
  for (bool goes_on = true; (goes_on && now_.granted < end) || !now_.epochs.empty();) {
    const auto start = clock::now();
    while (goes_on && now_.granted < end && now_.epochs.size() < (goes_step_by_step() ? 1 : 2)) {
      grant(std::min(length, end - now_.granted));
    }
    await_epoch();
    if (is_lockstep() && !now_.diverged) {
      end_lockstep();
    }
    goes_on = goes_on && !now_.is_over() && !is_asked_to_stop() && steps_to_look() > 0;
    // A seeded delivery order must replay, so it may not depend on the clock.
    const bool was_short = net_->options().delivery_seed || clock::now() - start < epoch_time;
    length = std::clamp(was_short ? 2 * length : length / 2, {1}, epoch_steps_max());
  }
}

void run_loop::end_lockstep() {
  const std::size_t edits = editor_->log().size();
  grant_requests();
  if (now_.step->until && now_.step->until()) {
    now_.stuck_step.reset();
    now_.has_ended = true;
  }
  if (editor_->log().size() != edits) {
    now_.stuck_step.reset();
    leads_.start_anew();
    compile_script();
  }
  net_->refresh_latches();
}

void run_loop::run_free() {
  let_observers_look();
  while (now_.done < now_.steps && !is_asked_to_stop() &&
         run_free_for(std::max<std::uint64_t>(steps_to_look(), 1))) {
    let_observers_look();
  }
}

bool run_loop::run_free_for(std::uint64_t steps) {
  command_channel& nodes = net_->nodes();
  leads_.start_anew();
  nodes.issue(host_command::run{now_.script, {now_.first_step + now_.done}, steps, now_.counts});
  bool is_halted = false;
  const auto reach = [&, before = now_.done](std::uint64_t done) {
    if (!is_halted) {
      count_steps(before + done - now_.done);
      now_.done = before + done;
    }
  };
  reply result = nodes.await([&](const packet& item) {
    const auto& word = std::get<content::progress>(item.content);
    take_events(*word.events, word.tick);
    reach(std::min(word.steps, steps));
    if (!is_halted && (now_.diverged || is_asked_to_stop())) {
      is_halted = true;
      nodes.halt();
    }
  });
  reach(steps);
  now_.updates += result.steps.empty() ? 0 : result.steps.front().fired;
  net_->position().ticks = result.tick_reached + 1;
  take_events(result, net_->position().ticks);
  net_->resume();
  return !is_halted && !now_.diverged;
}

void run_loop::grant(std::uint64_t steps) {
  const partitioned_model& model = net_->model();
  run_position& position = net_->position();
  packet_batch feeds;
  const std::uint64_t ticks = now_.script->ticks_per_step;
  const std::uint64_t tick = now_.script_tick + (now_.granted - now_.script_step) * ticks;
  for (const feeder& source : now_.step->feeders) {
    const std::size_t size = model.schema().at(source.channel).bytes(position.lanes);
    const payload values(steps * size);
    for (std::uint64_t index = 0; index < steps; ++index) {
      source.fill(now_.granted + index, values.bytes().subspan(index * size, size));
    }
    position.feeds[source.channel] = {values.last(size),
                                      stamp_visible_in(tick + (steps - 1) * ticks)};
    feeds.push_back({model.nodes().host_node(), to_nodes(model.whole_readers(source.channel)), tick,
                     now_.counts != accounting_level::nothing,
                     content::fed{source.channel, values, steps, ticks}});
  }
  if (now_.counts != accounting_level::nothing) {
    net_->meter().open_steps(tick, ticks, steps, feeds);
  }
  net_->nodes().issue(host_command::run{now_.script,
                                        {now_.first_step + now_.granted},
                                        steps,
                                        now_.counts,
                                        now_.steps - now_.granted - steps},
                      std::move(feeds));
  now_.epochs.push_back({steps, position.ticks});
  now_.granted += steps;
}

void run_loop::await_epoch() {
  const std::uint64_t ticks = now_.script->ticks_per_step;
  reply result = net_->nodes().await([&](const packet& item) {
    const auto& heard = std::get<content::reduced>(item.content);
    for (const watcher& listener : now_.step->watchers) {
      if (listener.channel == heard.channel) {
        listener.hear(now_.script_step + (item.tick - now_.script_tick) / ticks,
                      heard.values.bytes());
      }
    }
  });
  const epoch finished = now_.epochs.front();
  now_.epochs.pop_front();
  for (const step_record& record : result.steps) {
    take_step(record);
  }
  net_->position().ticks = now_.script_tick + (now_.done - now_.script_step) * ticks;
  net_->meter().close_before(net_->position().ticks, result);
  // A node may forward a packet after it has replied, but never one of an epoch that was complete
  // before this one was granted.
  take_events(result, finished.ticks_complete);
  count_steps(finished.steps);
}

void run_loop::take_step(const step_record& record) {
  ++now_.done;
  now_.updates += record.fired;
  if (record.fired > 0) {
    silence_allowed_ = record.ahead_max;
  } else if (silence_allowed_ > 0 && now_.script->timing.lets_units_run_ahead()) {
    --silence_allowed_;
  } else if (!now_.script->may_wake && !now_.step->may_rest && !now_.stuck_step) {
    now_.stuck_step = now_.first_step + now_.done;
  }
  if (now_.step->on_state) {
    now_.step->on_state(record.hash);
  }
}

void run_loop::count_steps(std::uint64_t steps) {
  run_position& position = net_->position();
  position.steps += now_.is_counted() ? steps : 0;
  activity_steps_done_ += position.is_aside == activity_is_aside_ ? steps : 0;
  observers_->tell(
      progress{activity_, std::min(activity_steps_done_, activity_steps_), activity_steps_});
}

void run_loop::take_events(reply& source, std::uint64_t ticks_complete) {
  keep_first(now_.diverged, std::move(source.units.diverged));
  move_append(requests_, source.units.requests);
  if (now_.is_counted()) {
    leads_.take_from(source);
  }
  source.events.marks.clear();
  observers_->take_from(source.events);
  observers_->release_before(ticks_complete);
  if (now_.is_counted()) {
    leads_.replay_before(ticks_complete, [&](const lead_event& lead) { observers_->tell(lead); });
  }
}

void run_loop::flush_events() {
  reply rest;
  if (net_->recording().hops) {
    rest = net_->nodes().carry_out(host_command::tally{});
  }
  take_events(rest, net_->position().ticks);
}

void run_loop::grant_requests() {
  if (!requests_.empty()) {
    flush_events();
    editor_->grant(std::exchange(requests_, {}));
  }
}

void run_loop::apply(const std::vector<edit::any>& edits) {
  flush_events();
  editor_->apply(edits);
}

void run_loop::report_divergence() const {
  if (!now_.diverged) {
    return;
  }
  const std::uint64_t steps = net_->position().steps;
  std::string when = "after step " + with_commas(steps);
  if (now_.step->timing.runs_free()) {
    when = "near step " + with_commas(steps + 1);
  } else if (now_.is_counted()) {
    const std::uint64_t ticks = now_.diverged->tick - now_.script_tick;
    when = "in step " + with_commas(now_.first_step + now_.script_step +
                                    ticks / now_.script->ticks_per_step + 1);
  }
  net_->report_divergence(*now_.diverged, when);
}

void run_loop::report_deadlock(std::uint64_t step) {
  auto waits = net_->ask(query::waits{}).waits;
  std::ranges::sort(waits);
  std::vector<std::string> lines;
  std::optional<layer_id> last_layer;
  for (unit_wait& wait : waits) {
    // One unit speaks for its layer, so the message is the same on every machine.
    if (std::exchange(last_layer, wait.unit.layer) != wait.unit.layer) {
      lines.push_back(std::move(wait.description));
    }
  }
  throw run_error(fmt::format("deadlock: no guard was ready in step {}, and none can become so{}",
                              step, as_indented_lines(lines)));
}

}  // namespace ganglion
