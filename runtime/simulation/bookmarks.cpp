#include "simulation/bookmarks.hpp"

#include <utility>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

void bookmarks::set(save_points points, std::uint64_t steps_now) {
  points_ = std::move(points);
  last_saved_ = goal_ ? goal_->first_step + goal_->steps_done : steps_now;
  has_stopped_ = false;
}

std::uint64_t bookmarks::steps_to_next(std::uint64_t steps_now) const {
  const std::uint64_t to_last = points_.last_step.value_or(UINT64_MAX) - steps_now;
  const std::uint64_t every = saves() ? points_.every : 0;
  return every > 0 ? std::min(to_last, every - steps_now % every) : to_last;
}

bool bookmarks::pause(std::uint64_t steps_now, bool is_interrupted,
                      const std::function<bookmark()>& here) {
  has_stopped_ = steps_now >= points_.last_step.value_or(UINT64_MAX);
  const bool is_due = points_.every > 0 && steps_now / points_.every > last_saved_ / points_.every;
  if (saves() && (is_due || has_stopped_ || is_interrupted)) {
    points_.save(here());
    last_saved_ = steps_now;
  }
  return !has_stopped_;
}

void bookmarks::require_running() const {
  if (has_stopped_) {
    throw reached_last_step("stopped after " + counted(*points_.last_step, "step"));
  }
}

void bookmarks::head_for(bookmark place, std::function<void()> on_arrival) {
  last_saved_ = place.first_step + place.steps_done;
  goal_ = std::move(place);
  on_arrival_ = std::move(on_arrival);
}

bookmark bookmarks::arrive() {
  if (on_arrival_) {
    on_arrival_();
  }
  return *std::exchange(goal_, std::nullopt);
}

void bookmarks::require_answers() const {
  if (goal_) {
    throw input_error(
        "this model cannot resume there: on its way it asks what the net held at an earlier step, "
        "so it must remember its own place");
  }
}

}  // namespace ganglion
