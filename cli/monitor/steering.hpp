#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>

namespace ganglion::frontend {

/// What clients have told a run to do. Any thread may use it.
class steering {
public:
  static constexpr std::uint64_t unheld = UINT64_MAX;

  /// They wait for the next place between two steps at which the run could be saved.
  struct orders {
    std::optional<std::uint32_t> bound;
    bool saves = false;
  };

  void pause() { run_until(0); }
  void resume() { run_until(unheld); }
  void run_until(std::uint64_t step);
  /// Lets a run that is paused, or taking such steps, take so many more. It pauses any other.
  void step(std::uint64_t count);
  void set_bound(std::uint32_t bound);
  void save();

  /// The step after which the run is held.
  std::uint64_t last_step() const { return last_step_; }
  std::uint64_t present_step() const { return present_step_; }
  bool has_orders() const { return has_orders_; }

  // For the run.
  void note_step(std::uint64_t step) { present_step_ = step; }
  bool is_held() const { return present_step_ >= last_step_; }
  orders take_orders();
  /// Sleeps while it is held, until it has orders or `should_stop`.
  void wait(const std::function<bool()>& should_stop);

  // What the run takes, once it is known.
  std::atomic<bool> has_bound = false;
  std::atomic<bool> can_save = false;

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::uint64_t> last_step_ = unheld;
  std::atomic<std::uint64_t> present_step_ = 0;
  std::atomic<bool> has_orders_ = false;
  orders orders_;
  bool is_stepping_ = false;
};

}  // namespace ganglion::frontend
