#include "monitor/steering.hpp"

#include <utility>

namespace ganglion::frontend {

void steering::run_until(std::uint64_t step) {
  const std::lock_guard guard(mutex_);
  last_step_ = step;
  is_stepping_ = false;
  changed_.notify_one();
}

void steering::step(std::uint64_t count) {
  const std::lock_guard guard(mutex_);
  const std::uint64_t from = std::max<std::uint64_t>(last_step_, present_step_);
  is_stepping_ |= is_held();
  last_step_ = is_stepping_ ? from + std::min(count, unheld - 1 - from) : 0;
  changed_.notify_one();
}

void steering::set_bound(std::uint32_t bound) {
  const std::lock_guard guard(mutex_);
  orders_.bound = bound;
  has_orders_ = true;
  changed_.notify_one();
}

void steering::save() {
  const std::lock_guard guard(mutex_);
  has_orders_ = orders_.saves = true;
  changed_.notify_one();
}

steering::orders steering::take_orders() {
  const std::lock_guard guard(mutex_);
  has_orders_ = false;
  return std::exchange(orders_, {});
}

void steering::wait(const std::function<bool()>& should_stop) {
  // A signal's handler cannot wake a sleeper, so this one looks up now and then.
  constexpr std::chrono::milliseconds look_up_time{200};
  std::unique_lock guard(mutex_);
  while (is_held() && !has_orders_ && !should_stop()) {
    changed_.wait_for(guard, look_up_time);
  }
}

}  // namespace ganglion::frontend
