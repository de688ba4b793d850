#include "simulation/replay.hpp"

namespace ganglion {

bool replay::passes_over(const plan& step, std::uint64_t steps) {
  const bool counts = !step.is_preparation && steps > 0;
  if (counts && !goal_.is_end && steps_ == goal_.first_step && steps >= goal_.steps) {
    return false;
  }
  // The last call of a shorter run may have been cut short, or have had no steps at all.
  if (const std::uint64_t end = goal_.first_step + goal_.steps_done;
      goal_.is_end && !step.is_preparation && steps >= end - steps_) {
    if (step.remember && goal_.callbacks.empty() && end > steps_) {
      throw input_error("the version that saved it did not keep what a longer run needs");
    }
    has_nothing_left_ = goal_.steps_done < goal_.steps;
    goal_.first_step = steps_;
    goal_.steps_done = end - steps_;
    return false;
  }
  if (step.until || step.on_state) {
    refuse_question();
  }
  if (counts && steps > goal_.first_step - steps_) {
    throw input_error("the model's run does not come to where it was saved");
  }
  steps_ += counts ? steps : 0;
  return true;
}

bookmark replay::arrive(const plan* step) {
  if (step != nullptr && step->remember) {
    memo::give_back(goal_.callbacks, step->remember);
  }
  if (on_arrival_) {
    on_arrival_();
  }
  return std::move(goal_);
}

void replay::refuse_question() {
  throw input_error(
      "this model cannot resume there: on its way it asks what the net held at an earlier step, "
      "so it must remember its own place");
}

}  // namespace ganglion
