#include <ganglion/host.hpp>

#include <cmath>

#include "simulation/raised_flag.hpp"
#include "simulation/replay.hpp"
#include "simulation/simulation_parts.hpp"

namespace ganglion {

host::host(network net, const machine& hardware, const registry& types, std::uint64_t seed,
           run_options options)
    : simulation_(std::move(net), hardware, types, seed, std::move(options)),
      parts_(&simulation_parts::of(simulation_)) {}

host::~host() = default;

bool host::takes_changes() const {
  if (!parts_->net.position().is_aside) {  // A run that has stopped may still be scored.
    parts_->pauses.require_running();
  }
  return !replay_;
}

void host::require_answers() const {
  if (replay_) {
    replay::refuse_question();
  }
}

std::uint64_t host::repeat(const plan& step, std::uint64_t steps) {
  parts_->pauses.note_repeat(step);
  std::optional<bookmark> place;
  std::uint64_t steps_now = steps;
  if (!takes_changes()) {
    if (replay_->passes_over(step, steps)) {
      parts_->ledger.note_progress(steps);
      return steps;
    }
    place = replay_->arrive(&step);
    steps_now = replay_->has_nothing_left() ? place->steps_done : steps;
    replay_.reset();
  }
  const std::uint64_t done = parts_->loop.repeat(step, steps_now, place ? &*place : nullptr);
  if (const repeat_call& call = parts_->ledger.call();
      call.is_counted() && (parts_->pauses.has_handler() || parts_->pauses.has_visitor())) {
    last_call_ = with_callbacks({call.first_step,
                                 steps + (call.has_ended ? 1 : 0),
                                 done,
                                 parts_->ledger.silence_allowed(),
                                 {},
                                 call.updates},
                                &step);
  }
  return done;
}

void host::assign(layer_id layer, std::string_view field, field_values values) {
  if (takes_changes()) {
    simulation_.write(layer, field, std::move(values));
  }
}

std::uint64_t host::steps() const {
  return replay_ ? replay_->steps() : simulation_.steps();
}

void host::edit(const std::vector<edit::any>& edits) {
  if (takes_changes()) {
    simulation_.edit(edits);
  }
}

void host::restore(const snapshot& saved) {
  if (takes_changes()) {
    simulation_.restore(saved);
  }
}

void host::micro_step(const plan& step) {
  takes_changes() ? parts_->loop.micro_step(step) : replay::refuse_question();
}

std::uint64_t host::last_updates() const {
  require_answers();
  return parts_->ledger.call().updates;
}

void host::set_bound(std::uint32_t bound) {
  if (takes_changes()) {
    simulation_.set_bound(bound);
  }
}

timing host::in_force(timing planned) const {
  if (planned.mode == mode::bounded) {
    planned.bound = parts_->net.position().bound.value_or(planned.bound);
  }
  return planned;
}

plan_traits host::traits(const plan& step) const {
  plan_traits traits = compile(step, parts_->net.model().schema()).traits;
  traits.is_deterministic &= !parts_->net.model().controllers().changes_results();
  return traits;
}

bool host::is_settled(const plan& step) {
  require_answers();
  const schema& types = parts_->net.model().schema();
  const program script = compile({step.phases}, types);
  const timekeeper* clock = parts_->net.clock_in_use();
  return (clock == nullptr || clock->may_be_at_fixpoint(script.traits)) &&
         !parts_->net.inspect(compile_trial(script, types)).is_unsettled;
}

void host::reset() {
  if (takes_changes()) {
    parts_->net.change(query::reset{});
  }
}

void host::shake(float temperature) {
  if (!(temperature >= 0) || std::isinf(temperature)) {
    throw input_error("a temperature is a finite number, 0 or more");
  }
  if (takes_changes()) {
    parts_->net.change(query::shake{temperature, parts_->net.position().shakes++});
  }
}

void host::update_mirror(projection_id mirror) {
  if (takes_changes()) {
    parts_->loop.update_mirror(mirror);
  }
}

void host::set_lanes(std::size_t lanes) {
  if (takes_changes()) {
    parts_->net.set_lanes(lanes);
  }
}

std::size_t host::lanes() const {
  return parts_->net.position().lanes;
}

void host::require_finite() {
  require_answers();
  if (const auto found = parts_->net.ask(query::finiteness{}).diverged) {
    parts_->net.report_divergence(*found, "after step " + with_commas(steps()));
  }
}

void host::aside(const std::function<void()>& scoring) {
  if (replay_) {
    return;
  }
  parts_->observers.look_at_step_zero();
  const auto start = std::chrono::steady_clock::now();
  const raised_flag is_aside(parts_->net.position().is_aside);
  scoring();
  if (!is_aside.was_raised()) {
    time_aside_ += std::chrono::steady_clock::now() - start;
  }
}

void host::set_save_points(save_points points) {
  parts_->pauses.set(std::move(points), simulation_.steps());
}

bool host::may_pause() const {
  return parts_->pauses.has_points() || parts_->pauses.has_visitor() || is_catching_up();
}

bool host::has_stopped() const {
  return parts_->pauses.has_stopped();
}

void host::pause() {
  if (!replay_) {
    parts_->loop.pause_between_repeats();
  } else if (replay_->is_at_pause()) {
    replay_->arrive(nullptr);
    replay_.reset();
  }
}

bool host::is_asked_to_stop() const {
  return parts_->net.model().is_asked_to_stop();
}

void host::return_to(bookmark place, std::function<void()> on_arrival) {
  parts_->net.position().steps = place.first_step + place.steps_done;
  parts_->pauses.note_saved(simulation_.steps());
  replay_ = std::make_unique<replay>(std::move(place), std::move(on_arrival));
}

void host::skip_to_bookmark() {
  if (replay_ && replay_->leads_to_end()) {
    replay_.reset();
  } else if (replay_) {
    replay_->skip_to_goal();
  }
}

void host::announce(std::string activity, std::uint64_t steps) {
  parts_->ledger.announce(std::move(activity), steps);
}

void host::say(std::string_view line) {
  parts_->observers.tell(line);
}

void host::chart(const curve_value& point) {
  parts_->observers.tell(point);
}

bool host::is_charted() const {
  return parts_->observers.wants_curves();
}

std::uint64_t host::ticks() const {
  return parts_->net.position().ticks;
}

std::uint64_t host::lead_max() const {
  return parts_->ledger.leads().lead_max();
}

std::optional<staleness> host::staleness() const {
  const timekeeper* clock = parts_->net.clock_in_use();
  return clock != nullptr ? std::optional(clock->staleness()) : std::nullopt;
}

bool host::is_reproducible() const {
  return !parts_->loop.has_run_free();
}

actor_counts host::actors() const {
  return parts_->net.actors();
}

std::optional<slot_routes> host::slots() const {
  const slot_plan* plan = parts_->net.model().slot_routing();
  return plan != nullptr ? std::optional(plan->routes()) : std::nullopt;
}

}  // namespace ganglion
