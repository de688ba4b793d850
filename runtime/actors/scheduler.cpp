#include "actors/scheduler.hpp"

#include <hwy/cache_control.h>

#include <caf/execution_unit.hpp>
#include <caf/resumable.hpp>
#include <deque>

#include <ganglion/random.hpp>

namespace ganglion {

namespace {

/// Long enough to bridge the wait for a slower PE. Waking a sleeper costs tens of microseconds.
constexpr std::chrono::microseconds spin_time{2000};

/// Held for a few instructions, where a mutex would put the loser of a clash to sleep.
class spin_lock {
public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      for (int spins = 0; is_held_.load(std::memory_order_relaxed); ++spins) {
        spins < 100 ? hwy::Pause() : std::this_thread::yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> is_held_ = false;
};

}  // namespace

class scheduler::worker final : public caf::execution_unit {
public:
  worker(scheduler& owner, std::optional<std::uint64_t> delivery_seed)
      : execution_unit(&owner.system()), owner_(&owner) {
    if (delivery_seed) {
      shuffle_.emplace(*delivery_seed, "delivery");
    }
  }

  /// Any thread may call this.
  void exec_later(caf::resumable* job) override {
    {
      const std::lock_guard guard(lock_);
      jobs_.push_back(job);
      ++job_count_;
    }
    // A worker says that it sleeps before it looks for jobs the last time, so one sees the other.
    if (is_asleep_) {
      const std::lock_guard guard(owner_->sleep_mutex_);
      wake();
    }
  }

  bool has_job() const { return job_count_ > 0; }

  /// Requires `has_job`.
  caf::resumable* take_job() {
    const std::lock_guard guard(lock_);
    if (shuffle_) {
      const auto count = static_cast<std::uint32_t>(jobs_.size());
      std::swap(jobs_.front(), jobs_[shuffle_->below(count, {.moment = ++draws_})]);
    }
    caf::resumable* job = jobs_.front();
    jobs_.pop_front();
    --job_count_;
    return job;
  }

  void run_job() {
    caf::resumable* job = take_job();
    const std::size_t messages_max = shuffle_ ? 1 : std::numeric_limits<std::size_t>::max();
    if (job->resume(this, messages_max) == caf::resumable::resume_later) {
      exec_later(job);
    } else {
      intrusive_ptr_release(job);
    }
  }

  bool spin_for_job() const {
    const auto start = std::chrono::steady_clock::now();
    do {
      for (int spins = 0; spins < 256; ++spins) {
        if (has_job()) {
          return true;
        }
        hwy::Pause();
      }
      std::this_thread::yield();  // There may be more threads than cores.
    } while (!owner_->is_halted_ && std::chrono::steady_clock::now() - start < spin_time);
    return false;
  }

  // These four require the scheduler's `sleep_mutex_`.
  bool is_idle() const { return is_asleep_ && !has_job(); }
  void wake() { wakeup_.notify_one(); }
  void sleep_until(std::unique_lock<std::mutex>& guard, const std::function<bool()>& done) {
    is_asleep_ = true;
    owner_->workers_.front()->wake();  // It may be waiting for the last one to fall asleep.
    wakeup_.wait(guard, done);
    is_asleep_ = false;
  }
  bool sleep_for_job(std::unique_lock<std::mutex>& guard, std::chrono::milliseconds time_max) {
    is_asleep_ = true;
    const bool is_woken = wakeup_.wait_for(guard, time_max, [&] { return has_job(); });
    is_asleep_ = false;
    return is_woken;
  }

private:
  scheduler* owner_;
  std::optional<randomness> shuffle_;
  std::uint64_t draws_ = 0;
  std::condition_variable wakeup_;
  // One cache line moves between two cores for each hand-over.
  alignas(64) spin_lock lock_;
  std::atomic<bool> is_asleep_ = false;
  std::atomic<std::uint32_t> job_count_ = 0;
  std::deque<caf::resumable*> jobs_;
};

scheduler::scheduler(caf::actor_system& system, std::size_t threads,
                     std::optional<std::uint64_t> delivery_seed, bool has_peers)
    : abstract_coordinator(system), has_peers_(has_peers) {
  while (workers_.size() < (delivery_seed ? 1 : threads)) {
    workers_.push_back(std::make_unique<worker>(*this, delivery_seed));
  }
}

scheduler::~scheduler() = default;

caf::execution_unit* scheduler::home(std::size_t thread) const {
  return workers_[thread].get();
}

void scheduler::enqueue(caf::resumable* job) {
  workers_.front()->exec_later(job);
}

bool scheduler::all_are_idle() const {
  return std::ranges::all_of(workers_, [](const auto& other) { return other->is_idle(); });
}

bool scheduler::await_job(worker& self) {
  if (!self.has_job() && ((workers_.size() == 1 && !has_peers_) || !self.spin_for_job())) {
    const bool is_caller = &self == workers_.front().get();
    std::unique_lock guard(sleep_mutex_);
    self.sleep_until(guard,
                     [&] { return self.has_job() || is_halted_ || (is_caller && all_are_idle()); });
  }
  return self.has_job() && !is_halted_;
}

bool scheduler::run_until(const std::function<bool()>& done) {
  worker& self = *workers_.front();
  while (!done()) {
    if (!await_job(self)) {
      return false;
    }
    self.run_job();
  }
  return true;
}

bool scheduler::sleep(std::chrono::milliseconds time_max) {
  std::unique_lock guard(sleep_mutex_);
  return workers_.front()->sleep_for_job(guard, time_max);
}

void scheduler::start() {
  clock_thread_ = std::thread([this] { clock_.run_dispatch_loop(); });
  for (std::size_t index = 1; index < workers_.size(); ++index) {
    threads_.emplace_back([this, &self = *workers_[index]] {
      while (await_job(self)) {
        self.run_job();
      }
    });
  }
}

void scheduler::halt() {
  {
    const std::lock_guard guard(sleep_mutex_);
    is_halted_ = true;
    for (const auto& other : workers_) {
      other->wake();
    }
  }
  for (std::thread& thread : std::exchange(threads_, {})) {
    thread.join();
  }
  // Ending one actor may send a message to another.
  for (bool found = true; std::exchange(found, false);) {
    for (const auto& other : workers_) {
      for (; other->has_job(); found = true) {
        cleanup_and_release(other->take_job());
      }
    }
  }
}

void scheduler::stop() {
  halt();
  clock_.cancel_dispatch_loop();
  clock_thread_.join();
}

}  // namespace ganglion
