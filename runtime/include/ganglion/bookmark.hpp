#pragma once

#include <functional>

#include <ganglion/error.hpp>
#include <ganglion/memo.hpp>

// Where a run may be saved, and how it finds that place again. See `host::return_to`.

namespace ganglion {

/// The moment before a step that counts, within a `host::repeat`. That of a `host::pause` has no
/// steps.
struct bookmark {
  std::uint64_t first_step = 0;  ///< The steps of the run before that call.
  std::uint64_t steps = 0;       ///< That the call asked for.
  std::uint64_t steps_done = 0;
  std::uint64_t silence_allowed = 0;  ///< Steps in which no firing would be no deadlock.
  memo_entries callbacks;             ///< From `plan::remember`.
  std::uint64_t updates = 0;          ///< In those steps.
  /// The run had ended with this call, and is now to be longer.
  bool is_end = false;
};

/// Steps are numbered from the start of the run, across resumes.
struct save_points {
  /// Called at each of the points below, and before `interrupted` is thrown. It may use the host to
  /// look at the net. If it is set, a wish to stop is granted only at a bookmark.
  std::function<void(const bookmark&)> save;
  std::uint64_t every = 0;  ///< After each step whose number this divides. 0 for none.
  /// No step counts after this one. A `repeat` that it cuts short returns, and the next call that
  /// would take the run further throws `reached_last_step`.
  std::optional<std::uint64_t> last_step;
  /// Asked after each look of the observers. If it says yes, `visit` is called at the next
  /// bookmark. Unlike `save`, these change nothing about how a run stops.
  std::function<bool()> wants_visit;
  std::function<void(const bookmark&)> visit;
};

class reached_last_step : public interrupted {
public:
  using interrupted::interrupted;
};

}  // namespace ganglion
