#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "values.hpp"

namespace ganglion::frontend {

/// Lets our code run without the GIL, and stops it between two steps for Ctrl-C, or for an
/// exception in a Python callback. That exception is raised when the work has stopped.
class supervisor {
public:
  /// For `run_options::should_stop`.
  bool should_stop();

  /// Requires the GIL, and releases it meanwhile. A second caller is refused.
  void work(const std::function<void()>& action);
  /// Throws `run_error` during that.
  void require_idle() const;
  /// Refuses other callers while the result lives. Python may switch threads at any allocation.
  auto occupy() {
    require_idle();
    is_working_ = true;
    return std::unique_ptr<bool, void (*)(bool*)>(&is_working_, [](bool* flag) { *flag = false; });
  }

  /// From within `work`, on its thread. After a callback has raised, no other is called.
  void call_python(const std::function<void()>& callback);

  /// Stops the work of all threads, and waits for them. One that went on while the interpreter ends
  /// would be killed in the middle of our code.
  static void stop_all();

private:
  using clock = std::chrono::steady_clock;

  bool is_working_ = false;  ///< The GIL guards it.
  std::atomic<std::thread::id> worker_;
  clock::time_point next_check_;
  std::atomic<bool> has_raised_ = false;
  std::optional<py::error_already_set> raised_;
};

}  // namespace ganglion::frontend
