#include "simulation/pause_points.hpp"

#include <ganglion/detail/wording.hpp>

namespace ganglion {

void pause_points::set(handler on_pause, std::uint64_t every,
                       std::optional<std::uint64_t> last_step, std::uint64_t steps_now,
                       std::function<void(const plan&)> on_repeat) {
  every_ = on_pause ? every : 0;
  on_pause_ = std::move(on_pause);
  on_repeat_ = std::move(on_repeat);
  last_step_ = last_step;
  last_paused_ = steps_now;
  has_stopped_ = false;
}

void pause_points::set(save_points points, std::uint64_t steps_now) {
  const bool saves = points.save != nullptr;
  const auto saving = [save = std::move(points.save)](const plan* step, const bookmark& here) {
    save(with_callbacks(here, step));
    return false;
  };
  set(saves ? handler(saving) : nullptr, points.every, points.last_step, steps_now);
  wants_visit_ = std::move(points.wants_visit);
  visit_ = std::move(points.visit);
}

void pause_points::visit(const plan* step, const bookmark& here) const {
  if (visit_ && wants_visit_()) {
    visit_(with_callbacks(here, step));
  }
}

std::uint64_t pause_points::steps_to_next(std::uint64_t steps_now) const {
  const std::uint64_t to_last = last_step_.value_or(UINT64_MAX) - steps_now;
  return every_ > 0 ? std::min(to_last, every_ - steps_now % every_) : to_last;
}

pause_points::outcome pause_points::pause(const plan* step, const bookmark& here,
                                          bool is_interrupted) {
  const std::uint64_t steps_now = here.first_step + here.steps_done;
  has_stopped_ = steps_now >= last_step_.value_or(UINT64_MAX);
  const bool is_due = every_ > 0 && steps_now / every_ > last_paused_ / every_;
  if (on_pause_ && (is_due || has_stopped_ || is_interrupted)) {
    last_paused_ = steps_now;
    if (const handler called = on_pause_; called(step, here)) {  // It may replace itself.
      return outcome::resumed;
    }
  }
  return has_stopped_ ? outcome::stop : outcome::go_on;
}

void pause_points::require_running() const {
  if (has_stopped_) {
    throw reached_last_step("stopped after " + counted(*last_step_, "step"));
  }
}

bookmark with_callbacks(bookmark here, const plan* step) {
  if (step != nullptr && step->remember) {
    here.callbacks = memo::taken_by(step->remember);
  }
  return here;
}

}  // namespace ganglion
