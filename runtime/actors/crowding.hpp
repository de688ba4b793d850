#pragma once

#include <algorithm>
#include <chrono>
#include <fstream>
#include <optional>
#include <utility>

namespace ganglion {

/// Tells whether a thread that meets others often has to queue for its core.
class crowding {
public:
  using clock = std::chrono::steady_clock;

  /// That thread calls it whenever it waits for work. Returns until when it had better stand aside.
  std::optional<clock::time_point> note_wait(clock::time_point now) {
    ++waits_;
    if (now - start_ < window) {
      return std::nullopt;
    }
    // The kernel's count of the time that it has run, and been kept from running.
    std::int64_t ran = 0;
    std::int64_t queued = 0;
    std::ifstream("/proc/thread-self/schedstat") >> ran >> queued;
    const std::chrono::nanoseconds running(ran - std::exchange(ran_, ran));
    const std::chrono::nanoseconds queueing(queued - std::exchange(queued_, queued));
    const bool has_short_jobs = running < std::exchange(waits_, 0) * short_job;
    const bool was_crowded = std::exchange(is_crowded_, has_short_jobs && 2 * queueing > running);
    start_ = now;
    if (!is_crowded_ || !was_crowded) {  // Once may be chance.
      span_ = is_crowded_ ? span_ : span_min;
      return std::nullopt;
    }
    // Each look costs a window, so they get rarer while the rivals stay.
    start_ += std::exchange(span_, std::min(2 * span_, span_max));
    return start_;
  }

private:
  static constexpr std::chrono::milliseconds window{8};
  static constexpr std::chrono::milliseconds short_job{2};
  static constexpr std::chrono::milliseconds span_min{100};
  static constexpr std::chrono::milliseconds span_max{1600};

  clock::time_point start_ = clock::now();
  std::int64_t waits_ = 0;
  std::int64_t ran_ = 0;
  std::int64_t queued_ = 0;
  bool is_crowded_ = false;
  std::chrono::milliseconds span_ = span_min;
};

}  // namespace ganglion
