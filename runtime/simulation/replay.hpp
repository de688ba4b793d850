#pragma once

#include <ganglion/bookmark.hpp>
#include <ganglion/plan.hpp>

namespace ganglion {

/// Takes a model's `run` from its start to where a checkpoint left it, without touching the net.
/// Only the `host` knows of it.
class replay {
public:
  replay(bookmark goal, std::function<void()> on_arrival)
      : goal_(std::move(goal)), on_arrival_(std::move(on_arrival)) {}

  /// That the model has asked for so far.
  std::uint64_t steps() const { return steps_; }
  void skip_to_goal() { steps_ = goal_.first_step; }

  /// False for the repeat of the goal. Throws `input_error` if the run cannot come to that.
  bool passes_over(const plan& step, std::uint64_t steps);
  bool leads_to_end() const { return goal_.is_end; }
  /// Whether the repeat of the goal had ended by its own `until`.
  bool has_nothing_left() const { return has_nothing_left_; }
  bool is_at_pause() const {
    return !goal_.is_end && goal_.steps == 0 && goal_.first_step == steps_;
  }
  /// Gives `step`, which may be null, and the model what they knew there.
  bookmark arrive(const plan* step);

  [[noreturn]] static void refuse_question();

private:
  bookmark goal_;
  std::function<void()> on_arrival_;
  std::uint64_t steps_ = 0;
  bool has_nothing_left_ = false;
};

}  // namespace ganglion
