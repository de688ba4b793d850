#pragma once

#include <ganglion/bookmark.hpp>
#include <ganglion/plan.hpp>

namespace ganglion {

/// Knows where a run is to pause, and what happens there. Steps here count from the start of the
/// run.
class pause_points {
public:
  enum class outcome {
    go_on,
    stop,
    resumed,  ///< The run has been suspended, and its net may have been changed or run meanwhile.
  };
  /// `step` is null between two repeats. `here` lacks its `callbacks`, which cost time to take.
  /// Returns whether it has suspended the run.
  using handler = std::function<bool(const plan* step, const bookmark& here)>;

  /// `on_repeat` hears of each repeat before its callbacks have been called.
  void set(handler on_pause, std::uint64_t every, std::optional<std::uint64_t> last_step,
           std::uint64_t steps_now, std::function<void(const plan&)> on_repeat = {});
  void set(save_points points, std::uint64_t steps_now);

  /// If so, a wish to stop is granted only where the run can be saved.
  bool has_handler() const { return on_pause_ != nullptr; }
  bool has_points() const { return has_handler() || last_step_; }
  bool has_visitor() const { return visit_ != nullptr; }
  /// Calls `save_points::visit`, if that is wanted.
  void visit(const plan* step, const bookmark& here) const;
  void note_repeat(const plan& step) const {
    if (on_repeat_) {
      on_repeat_(step);
    }
  }
  /// The step after which a `suspendable_run` is to be suspended, if there is one.
  std::optional<std::uint64_t> suspension() const { return on_repeat_ ? last_step_ : std::nullopt; }
  void note_saved(std::uint64_t steps_now) { last_paused_ = steps_now; }
  /// How many more steps may run before `pause` is due again.
  std::uint64_t steps_to_next(std::uint64_t steps_now) const;
  /// Calls the handler if that is due.
  outcome pause(const plan* step, const bookmark& here, bool is_interrupted);
  bool has_stopped() const { return has_stopped_; }
  /// Throws `reached_last_step` if it has.
  void require_running() const;

private:
  handler on_pause_;
  std::function<void(const plan&)> on_repeat_;
  std::function<bool()> wants_visit_;
  std::function<void(const bookmark&)> visit_;
  std::uint64_t every_ = 0;
  std::optional<std::uint64_t> last_step_;
  std::uint64_t last_paused_ = 0;
  bool has_stopped_ = false;
};

/// `here`, with the state of the callbacks of `step`, which may be null.
bookmark with_callbacks(bookmark here, const plan* step);

}  // namespace ganglion
