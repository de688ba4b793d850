#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace ganglion {

/// A job in short parts, which threads take one by one while they would otherwise spin. Its owner
/// does what they leave, so it never waits for a thread that has not begun.
class idle_work {
public:
  /// For the owner. `work` must not throw.
  void begin(std::size_t parts, std::function<void(std::size_t)> work) {
    finish();
    work_ = std::move(work);
    parts_ = parts;
    undone_.store(parts, std::memory_order_relaxed);
    untaken_.store(parts, std::memory_order_release);
  }

  /// For the owner.
  void finish() {
    while (try_a_part()) {
    }
    while (undone_.load(std::memory_order_acquire) > 0) {
      std::this_thread::yield();
    }
  }

  /// For any thread. Returns false if none is left.
  bool try_a_part() {
    std::size_t left = untaken_.load(std::memory_order_relaxed);
    while (left > 0 && !untaken_.compare_exchange_weak(left, left - 1, std::memory_order_acquire)) {
    }
    if (left > 0) {
      work_(parts_ - left);
      undone_.fetch_sub(1, std::memory_order_release);
    }
    return left > 0;
  }

private:
  alignas(64) std::atomic<std::size_t> untaken_ = 0;
  std::atomic<std::size_t> undone_ = 0;
  std::size_t parts_ = 0;
  std::function<void(std::size_t)> work_;
};

}  // namespace ganglion
