#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace ganglion::frontend {

/// Whether clients have paused a run. Any thread may use it.
class steering {
public:
  void pause() { change(true, 0); }
  void resume() { change(false, 0); }
  /// Lets a paused run take one more step, and pauses any other.
  void step() { change(true, is_paused_ ? 1 : 0); }

  bool is_paused() const { return is_paused_; }

  /// For the run: sleeps until it may take a step, or until `should_stop`.
  void await_leave(const std::function<bool()>& should_stop) {
    // A signal's handler cannot wake a sleeper, so this one looks up now and then.
    constexpr std::chrono::milliseconds look_up_time{200};
    std::unique_lock guard(mutex_);
    while (is_paused_ && steps_granted_ == 0 && !should_stop()) {
      changed_.wait_for(guard, look_up_time);
    }
    steps_granted_ -= steps_granted_ > 0 ? 1 : 0;
  }

private:
  void change(bool is_paused, std::uint64_t more_steps) {
    const std::lock_guard guard(mutex_);
    is_paused_ = is_paused;
    steps_granted_ = more_steps > 0 ? steps_granted_ + more_steps : 0;
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> is_paused_ = false;
  std::uint64_t steps_granted_ = 0;
};

}  // namespace ganglion::frontend
