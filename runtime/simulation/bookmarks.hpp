#pragma once

#include <ganglion/bookmark.hpp>

namespace ganglion {

/// Knows where a run is to be saved and stopped, and where a resumed one must come to. Steps here
/// count from the start of the run.
class bookmarks {
public:
  void set(save_points points, std::uint64_t steps_now);
  bool saves() const { return points_.save != nullptr; }
  bool has_points() const { return saves() || points_.last_step; }
  /// How many more steps may run before `pause` is due again.
  std::uint64_t steps_to_next(std::uint64_t steps_now) const;
  /// Saves if it is due. Returns false if no step may follow.
  bool pause(std::uint64_t steps_now, bool is_interrupted, const std::function<bookmark()>& here);
  bool has_stopped() const { return has_stopped_; }
  /// Throws `reached_last_step` if it has.
  void require_running() const;

  void head_for(bookmark place, std::function<void()> on_arrival);
  /// Null unless the host is catching up.
  const bookmark* goal() const { return goal_ ? &*goal_ : nullptr; }
  /// Ends the catching up, and returns its goal.
  bookmark arrive();
  /// Throws `input_error` while the host is catching up.
  void require_answers() const;

private:
  save_points points_;
  std::uint64_t last_saved_ = 0;
  bool has_stopped_ = false;
  std::optional<bookmark> goal_;
  std::function<void()> on_arrival_;
};

}  // namespace ganglion
