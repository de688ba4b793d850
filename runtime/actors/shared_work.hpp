#pragma once

#include <atomic>
#include <caf/ref_counted.hpp>
#include <caf/resumable.hpp>
#include <functional>
#include <thread>

namespace ganglion {

/// A job in parts, which any threads take one by one. One that comes late finds none left, so the
/// owner never waits for a thread that has not begun.
class shared_work final : public caf::ref_counted, public caf::resumable {
public:
  /// `work` must live until `finish` returns.
  shared_work(std::size_t parts, const std::function<void(std::size_t)>& work)
      : parts_(parts), work_(&work) {}

  /// For the owner.
  void finish() {
    take_parts();
    while (parts_done_.load(std::memory_order_acquire) < parts_) {
      std::this_thread::yield();
    }
  }

  resume_result resume(caf::execution_unit* /*thread*/, std::size_t /*messages_max*/) override {
    take_parts();
    return done;
  }
  void intrusive_ptr_add_ref_impl() override { ref(); }
  void intrusive_ptr_release_impl() override { deref(); }

private:
  void take_parts() {
    for (std::size_t part = next_part_++; part < parts_; part = next_part_++) {
      (*work_)(part);
      parts_done_.fetch_add(1, std::memory_order_release);
    }
  }

  std::size_t parts_;
  const std::function<void(std::size_t)>* work_;
  std::atomic<std::size_t> next_part_ = 0;
  std::atomic<std::size_t> parts_done_ = 0;
};

}  // namespace ganglion
