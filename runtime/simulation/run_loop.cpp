#include "simulation/run_loop.hpp"

#include "pe/transposition.hpp"
#include "simulation/raised_flag.hpp"

namespace ganglion {

run_loop::run_loop(step_ledger& ledger, network_editor& editor, pause_points& pauses)
    : ledger_(&ledger),
      net_(&ledger.net()),
      observers_(&ledger.observers()),
      now_(&ledger.call()),
      editor_(&editor),
      pauses_(&pauses) {}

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
  if (step.timing.clock == clock_kind::free && net_->model().records_jobs()) {
    throw input_error("plan: the free clock does not replay, so its machine may have no costs");
  }
  if (step.timing.clock == clock_kind::free && pauses_->has_points()) {
    throw input_error("plan: the free clock has no moment between steps at which to stop or save");
  }
  if (const controller_plan& controllers = net_->model().controllers(); controllers.is_active()) {
    require_ticks(controllers.description(), step.timing);
  }
  if (step.timing.is_simulated()) {
    net_->clock(step.timing);
  }
  if (net_->model().schema().is_spiking() && steps > spiking_steps_max - net_->position().ticks) {
    throw input_error(
        fmt::format("plan: a spiking net takes up to {} steps", with_commas(spiking_steps_max)));
  }
  stop_if_asked();
  net_->nodes().require_idle();
  observers_->start();
  *now_ = {&step, steps, net_->position().steps};
  if (!net_->position().is_aside) {
    now_->counts =
        step.is_preparation ? accounting_level::traffic : accounting_level::traffic_and_updates;
  }
  compile_script();
  ledger_->leads().start_anew();
  if (now_->is_counted() && steps > 0 && step.timing.is_serial()) {
    ledger_->leads().note(
        std::ranges::max(now_->script->phases, {}, &phase_program::units).units > 1 ? 1 : 0);
  }
}

timing run_loop::timing_in_force() const {
  timing pace = now_->step->timing;
  if (const auto bound = net_->position().bound; bound && pace.mode == mode::bounded) {
    // The seeded schedule uses up the leads that units have before it can be synchronous.
    const bool has_leads = pace.clock == clock_kind::seeded && ledger_->silence_allowed() > 0;
    pace.bound = std::max(*bound, has_leads ? 1U : 0U);
  }
  return pace;
}

void run_loop::compile_script() {
  now_->script = std::make_shared<const program>(
      compile(*now_->step, timing_in_force(), net_->model().schema()));
  now_->script_step = now_->done;
  now_->script_tick = net_->position().ticks;
  net_->refresh_latches();
}

std::uint64_t run_loop::repeat(const plan& step, std::uint64_t steps, const bookmark* from) {
  require_no_callback();
  net_->position().micro_steps = 0;
  if (from == nullptr || !step.timing.is_simulated()) {
    net_->leave_simulated_time();
  }
  grant_requests();
  begin(step, steps);
  if (from != nullptr) {
    now_->first_step = from->first_step;
    now_->script_step = now_->done = from->steps_done;
    now_->updates = from->updates;
    ledger_->silence_allowed() = from->silence_allowed;
    ledger_->note_progress(from->steps_done);
  }
  has_run_free_ |= step.timing.clock == clock_kind::free;
  const raised_flag repeating(is_repeating_);
  if (from == nullptr && step.on_state) {
    step.on_state(net_->ask(query::hash{now_->script->state_hash}).hash);
  }
  run_between_pauses(*make_clock_driver(*ledger_, step.timing));
  ledger_->flush_events();
  report_divergence();
  if (now_->stuck_step) {
    report_deadlock(*now_->stuck_step);
  }
  stop_if_asked();
  return now_->done;
}

void run_loop::micro_step(plan step) {
  if (!step.feeders.empty() || !step.watchers.empty()) {
    throw input_error("plan: a micro-step takes no feeder and no watcher");
  }
  step = {.phases = std::move(step.phases),
          .timing = {step.timing.mode == mode::serial ? mode::serial : mode::random_serial}};
  require_no_callback();
  net_->leave_simulated_time();
  begin(step, 1);
  run_position& position = net_->position();
  position.micro_steps %= now_->script->ticks_per_step;
  tick_cursor at{position.steps, 0, position.micro_steps};
  for (; at.tick_in_phase >= now_->script->phases[at.phase].ticks; ++at.phase) {
    at.tick_in_phase -= now_->script->phases[at.phase].ticks;
  }
  run_one_tick(host_command::run{now_->script, at, 1, now_->counts, 0, true},
               now_->counts != accounting_level::nothing);
  report_divergence();
  if (++position.micro_steps == now_->script->ticks_per_step) {
    position.micro_steps = 0;
    ledger_->count_steps(1);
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
  net_->leave_simulated_time();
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
  ledger_->take_events(result, tick++);
  net_->meter().close_before(tick, result);
  ledger_->flush_events();
}

void run_loop::run_between_pauses(clock_driver& driver) {
  let_observers_look();
  while (now_->done < now_->steps && !now_->is_over()) {
    if (!pause()) {
      return;
    }
    const std::uint64_t room =
        now_->is_counted() ? pauses_->steps_to_next(net_->position().steps) : UINT64_MAX;
    const auto suspension = now_->is_counted() ? pauses_->suspension() : std::nullopt;
    now_->suspension = suspension ? *suspension - now_->first_step : UINT64_MAX;
    run_until(driver, now_->done + std::clamp<std::uint64_t>(ledger_->steps_to_look(), 1, room));
    if (now_->done == now_->steps || now_->has_ended) {
      net_->come_to_rest();  // The last look has all the packets.
    }
    let_observers_look();
  }
  if (!now_->diverged) {
    driver.finish();
  }
}

void run_loop::run_until(clock_driver& driver, std::uint64_t end) {
  do {
    const timing pace = timing_in_force();
    if (pace.bound != now_->script->timing.bound) {
      compile_script();
    }
    const std::uint64_t before = now_->done;
    const bool is_catching_up =
        pace.bound != net_->position().bound.value_or(pace.bound) && pace.mode == mode::bounded;
    driver.advance(now_->needs_the_host() || is_catching_up ? before + 1 : end);
    if (now_->needs_the_host() && now_->done > before && !now_->diverged) {
      end_step();
    }
  } while (now_->done < end && ledger_->may_go_on());
}

void run_loop::let_observers_look() {
  if (now_->is_counted() && observers_->steps_to_look() == 0) {
    ledger_->flush_events();
    observers_->look();
  }
}

bookmark run_loop::present_place() const {
  return {now_->first_step, now_->steps, now_->done, ledger_->silence_allowed(), {}, now_->updates};
}

bool run_loop::pause() {
  if (now_->done > 0) {
    ledger_->flush_events();
  }
  if (now_->is_counted()) {
    pauses_->visit(now_->step, present_place());
  }
  bool is_interrupted = is_asked_to_stop();
  auto outcome = pause_points::outcome::go_on;
  while (now_->is_counted() && pauses_->has_points()) {
    const bookmark here = present_place();
    repeat_call call = *now_;
    is_repeating_ = false;
    outcome = pauses_->pause(call.step, here, is_interrupted);
    is_repeating_ = true;
    if (outcome != pause_points::outcome::resumed) {
      break;
    }
    take_up(std::move(call), here);
    is_interrupted = is_asked_to_stop();
  }
  if (is_interrupted && (now_->is_counted() || !pauses_->has_handler())) {
    stop();
  }
  return outcome == pause_points::outcome::go_on;
}

void run_loop::take_up(repeat_call call, const bookmark& here) {
  net_->position().micro_steps = 0;
  grant_requests();
  *now_ = std::move(call);
  ledger_->silence_allowed() = here.silence_allowed;
  ledger_->leads().start_anew();
  compile_script();
}

void run_loop::end_step() {
  const std::size_t edits = editor_->log().size();
  grant_requests();
  if (now_->step->until && now_->step->until()) {
    now_->stuck_step.reset();
    now_->has_ended = true;
  }
  if (editor_->log().size() != edits) {
    now_->stuck_step.reset();
    ledger_->leads().start_anew();
    compile_script();
  }
  net_->refresh_latches();
}

void run_loop::grant_requests() {
  if (!ledger_->requests().empty()) {
    ledger_->flush_events();
    editor_->grant(std::exchange(ledger_->requests(), {}));
  }
}

void run_loop::apply(const std::vector<edit::any>& edits) {
  ledger_->flush_events();
  editor_->apply(edits);
}

void run_loop::report_divergence() const {
  if (!now_->diverged) {
    return;
  }
  const std::uint64_t steps = net_->position().steps;
  std::string when = "after step " + with_commas(steps);
  if (now_->step->timing.runs_free()) {
    when = "near step " + with_commas(steps + 1);
  } else if (now_->is_counted()) {
    const std::uint64_t ticks = now_->diverged->tick - now_->script_tick;
    when = "in step " + with_commas(now_->first_step + now_->script_step +
                                    ticks / now_->script->ticks_per_step + 1);
  }
  net_->report_divergence(*now_->diverged, when);
}

void run_loop::report_deadlock(std::uint64_t step) {
  auto waits = net_->ask(query::waits{}).waits;
  std::ranges::sort(waits, {}, &unit_wait::rank);
  std::vector<std::string> lines;
  std::optional<layer_id> last_layer;
  for (unit_wait& wait : waits) {
    // One unit speaks for its layer, so the message is the same on every machine.
    if (std::exchange(last_layer, wait.unit.layer) != wait.unit.layer) {
      lines.push_back(std::move(wait.description));
    }
  }
  throw run_error(
      fmt::format("deadlock: no guard was ready {} step {}, and none can become so{}{}",
                  now_->step->timing.runs_free() ? "after" : "in", step,
                  net_->model().schema().has_mailbox_or_timer() && !now_->step->timing.runs_free()
                      ? R"(; if that is how the work ends, give [run] until = "fixpoint")"
                      : "",
                  as_indented_lines(lines)));
}

}  // namespace ganglion
