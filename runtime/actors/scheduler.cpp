#include "actors/scheduler.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <caf/abstract_actor.hpp>
#include <caf/resumable.hpp>
#include <deque>

#include <ganglion/random.hpp>
#include <ganglion/run_options.hpp>

#include "actors/crowding.hpp"

namespace ganglion {

namespace {

/// Long enough to bridge the wait for a slower PE. Waking a sleeper costs tens of microseconds.
constexpr std::chrono::microseconds spin_time{2000};

/// Of a message with one packet.
constexpr std::size_t message_bytes = 320;

/// Of a unit's actor, without what its type keeps.
constexpr std::size_t actor_bytes = 1088;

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

struct letter {
  caf::abstract_actor* receiver;
  caf::mailbox_element_ptr message;
};

}  // namespace

class scheduler::worker final : public home_thread {
public:
  worker(scheduler& owner, std::optional<std::uint64_t> delivery_seed)
      : home_thread(&owner.system(), owner.spawned_), owner_(&owner) {
    if (delivery_seed) {
      shuffle_.emplace(*delivery_seed, "delivery");
    }
  }

  void exec_later(caf::resumable* job) override { jobs_.push_back(job); }

  void post(caf::abstract_actor& receiver, caf::mailbox_element_ptr message) override {
    hand_over(message.get(), [&] { letters_.push_back({&receiver, std::move(message)}); });
  }

  /// For CAF's own actors, which have no home.
  void adopt(caf::resumable* job) {
    hand_over(job, [&] { adopted_.push_back(job); });
  }

  /// Other threads may ask only while this one sleeps.
  bool has_job() const { return newest_ != nullptr || !jobs_.empty(); }

  /// Turns what other threads have left into jobs. Without `delivers` their letters are dropped.
  void take_post(bool delivers) {
    {
      const std::lock_guard guard(lock_);
      std::ranges::move(letters_, std::back_inserter(opened_));
      letters_.clear();
      std::ranges::copy(adopted_, std::back_inserter(jobs_));
      adopted_.clear();
      newest_.store(nullptr, std::memory_order_relaxed);
    }
    for (letter& each : opened_) {
      if (delivers) {
        each.receiver->enqueue(std::move(each.message), this);
      }
    }
    opened_.clear();
  }

  /// Null if there is none.
  caf::resumable* take_job() {
    if (jobs_.empty()) {
      return nullptr;
    }
    if (shuffle_) {
      const auto count = static_cast<std::uint32_t>(jobs_.size());
      std::swap(jobs_.front(), jobs_[shuffle_->below(count, {.moment = ++draws_})]);
    }
    caf::resumable* job = jobs_.front();
    jobs_.pop_front();
    return job;
  }

  void run_job() {
    if (const void* newest = newest_) {
      // Its lines then cross over together, and while the lock is taken.
      for (std::size_t offset = 0; offset < message_bytes; offset += 64) {
        __builtin_prefetch(static_cast<const char*>(newest) + offset, 1);
      }
      take_post(true);
    }
    caf::resumable* job = take_job();
    if (job == nullptr) {
      return;  // The letters were for actors that have ended.
    }
    if (!jobs_.empty()) {
      // A unit's actor does less work in a turn than it takes to fetch it.
      for (std::size_t offset = 0; offset < actor_bytes; offset += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(jobs_.front()) + offset);
      }
    }
    const std::size_t messages_max = shuffle_ ? 1 : std::numeric_limits<std::size_t>::max();
    if (job->resume(this, messages_max) == caf::resumable::resume_later) {
      exec_later(job);
    } else {
      intrusive_ptr_release(job);
    }
  }

  /// Thread 0 also stops for the mail of those that have lent it their actors.
  bool has_work() const { return has_job() || (is_caller() && owner_->has_lent_mail()); }
  bool is_caller() const { return this == owner_->workers_.front().get(); }

  bool spin_for_work() {
    const auto start = crowding::clock::now();
    // More threads than cores are for actors that block, which one thread would run in turn.
    if (const auto until =
            owner_->has_own_cores_ && !is_caller() ? rivals_.note_wait(start) : std::nullopt) {
      lend_actors(*until);
    }
    // A message that comes during a yield is late by a microsecond or more.
    const int spins_between_yields = owner_->has_own_cores_ ? 1024 : 256;
    do {
      for (int spins = 0; spins < spins_between_yields; ++spins) {
        if (owner_->look_for_mail_ && spins % 8 == 0) {
          owner_->look_for_mail_();
        }
        if (has_work()) {
          return true;
        }
        if (!owner_->spare_time_.try_a_part()) {
          hwy::Pause();
        }
      }
      std::this_thread::yield();  // There may be more threads than cores.
    } while (!owner_->is_halted_ && crowding::clock::now() - start < spin_time);
    return false;
  }

  // These two are for thread 0.
  bool has_lent_mail() const { return is_lent_ && newest_ != nullptr; }
  bool try_to_run_lent_job() {
    if (!is_lent_) {
      return false;
    }
    const std::lock_guard guard(loan_mutex_);
    if (!is_lent_ || !has_job()) {
      return false;
    }
    run_job();
    return true;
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
  template <class Add>
  void hand_over(const void* item, Add add) {
    {
      const std::lock_guard guard(lock_);
      add();
      newest_ = item;
    }
    // A worker says that it sleeps before it looks for jobs the last time, so one sees the other.
    if (!is_asleep_) {
      return;
    }
    if (worker& reader = is_lent_ ? *owner_->workers_.front() : *this; reader.is_asleep_) {
      const std::lock_guard guard(owner_->sleep_mutex_);
      reader.wake();
    }
  }

  /// Threads meet at every tick, so one that has its core only now and then holds all of them up.
  /// It is quicker to let thread 0 run its actors for a while. Requires that `jobs_` is empty.
  void lend_actors(crowding::clock::time_point until) {
    {
      std::unique_lock guard(owner_->sleep_mutex_);
      ++owner_->loans_;
      is_lent_ = true;
      is_asleep_ = true;
      owner_->workers_.front()->wake();
      wakeup_.wait_until(guard, until, [&] { return owner_->is_halted_.load(); });
      is_asleep_ = false;
      is_lent_ = false;
      --owner_->loans_;
    }
    const std::lock_guard last_job_has_ended(loan_mutex_);
  }

  // For a single letter, this one cache line is all that moves between the two cores.
  alignas(64) spin_lock lock_;
  std::atomic<bool> is_asleep_ = false;
  std::atomic<bool> is_lent_ = false;
  std::atomic<const void*> newest_ = nullptr;  ///< Of what has been handed over and not taken.
  boost::container::small_vector<letter, 2> letters_;

  alignas(64) std::vector<caf::resumable*> adopted_;
  std::vector<letter> opened_;
  std::deque<caf::resumable*> jobs_;
  std::optional<randomness> shuffle_;
  std::uint64_t draws_ = 0;
  crowding rivals_;
  std::mutex loan_mutex_;

  alignas(64) scheduler* owner_;
  std::condition_variable wakeup_;
};

scheduler::scheduler(caf::actor_system& system, std::size_t threads,
                     std::optional<std::uint64_t> delivery_seed,
                     std::function<void()> look_for_mail)
    : abstract_coordinator(system),
      look_for_mail_(std::move(look_for_mail)),
      has_own_cores_(!look_for_mail_ && threads <= core_count()) {
  while (workers_.size() < (delivery_seed ? 1 : threads)) {
    workers_.push_back(std::make_unique<worker>(*this, delivery_seed));
  }
}

scheduler::~scheduler() = default;

home_thread* scheduler::home(std::size_t thread) const {
  return workers_[thread].get();
}

void scheduler::enqueue(caf::resumable* job) {
  workers_.front()->adopt(job);
}

bool scheduler::all_are_idle() const {
  return std::ranges::all_of(workers_, [](const auto& other) { return other->is_idle(); });
}

bool scheduler::has_lent_mail() const {
  return loans_ > 0 && std::ranges::any_of(workers_, &worker::has_lent_mail);
}

bool scheduler::await_job(worker& self) {
  if (!self.has_work() && ((workers_.size() == 1 && !look_for_mail_) || !self.spin_for_work())) {
    bool is_stuck = false;
    std::unique_lock guard(sleep_mutex_);
    self.sleep_until(guard, [&] {
      return self.has_work() || is_halted_ || (is_stuck = self.is_caller() && all_are_idle());
    });
    return !is_stuck && !is_halted_;
  }
  return !is_halted_;
}

bool scheduler::run_until(const std::function<bool()>& done) {
  worker& self = *workers_.front();
  while (!done()) {
    bool has_helped = false;
    for (std::size_t other = 1; loans_ > 0 && other < workers_.size(); ++other) {
      has_helped |= workers_[other]->try_to_run_lent_job();
    }
    if (!has_helped && !await_job(self)) {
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
        other->take_post(false);
        if (caf::resumable* job = other->take_job()) {
          cleanup_and_release(job);
        }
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
