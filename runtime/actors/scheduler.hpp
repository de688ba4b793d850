#pragma once

#include <atomic>
#include <caf/detail/thread_safe_actor_clock.hpp>
#include <caf/execution_unit.hpp>
#include <caf/mailbox_element.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "actors/idle_work.hpp"
#include "actors/spare_elements.hpp"

namespace ganglion {

/// The thread on which an actor always runs. Only that thread may call `exec_later` and `spares`.
class home_thread : public caf::execution_unit {
public:
  home_thread(caf::actor_system* system, std::atomic<std::size_t>& spawned)
      : execution_unit(system), spawned_(&spawned) {}

  spare_elements& spares() { return spares_; }

  void count_spawn() { ++*spawned_; }
  /// The actors of all threads that were spawned since the last call.
  std::size_t take_spawn_count() { return *spawned_ == 0 ? 0 : spawned_->exchange(0); }

  /// For other threads. It has this one enqueue the message, so that the receiver's mailbox stays
  /// in one core's cache. The receiver must live until it has the message, or the scheduler halts.
  virtual void post(caf::abstract_actor& receiver, caf::mailbox_element_ptr message) = 0;

private:
  std::atomic<std::size_t>* spawned_;
  spare_elements spares_;
};

/// A CAF scheduler for steps of a few microseconds.
///
/// CAF's own moves an actor to whichever thread sent to it, and polls with sleeps. Here each actor
/// has a home thread, so its weights stay in one core's cache. An idle thread spins briefly and
/// then sleeps, so a hand-over is quick and a pause costs nothing. Thread 0 is the caller's own.
/// And since it knows when all are asleep, it tells a deadlock at once, with no time-out.
class scheduler final : public caf::scheduler::abstract_coordinator {
public:
  /// With a `delivery_seed` there is one thread, which takes one message at a time, in turns that
  /// are drawn from the seed. If messages also come from other processes, idle threads
  /// call `look_for_mail`.
  scheduler(caf::actor_system& system, std::size_t threads,
            std::optional<std::uint64_t> delivery_seed, std::function<void()> look_for_mail);
  scheduler(const scheduler&) = delete;
  scheduler& operator=(const scheduler&) = delete;
  ~scheduler() override;

  std::size_t thread_count() const { return workers_.size(); }
  home_thread* home(std::size_t thread) const;
  idle_work& spare_time() { return spare_time_; }

  /// Works as thread 0 until `done` holds. Returns false if no actor has a message before that.
  bool run_until(const std::function<bool()>& done);
  /// Waits until thread 0 has a message. Returns false if that takes too long.
  bool sleep(std::chrono::milliseconds time_max);
  /// Ends the other threads, and drops the messages that wait.
  void halt();

  void start() override;
  void stop() override;
  void enqueue(caf::resumable* job) override;
  caf::actor_clock& clock() noexcept override { return clock_; }

private:
  class worker;

  /// Returns false if the run is halted or, for thread 0, if all threads are idle.
  bool await_job(worker& self);
  bool all_are_idle() const;
  bool has_lent_mail() const;

  idle_work spare_time_;
  std::vector<std::unique_ptr<worker>> workers_;
  std::vector<std::thread> threads_;
  std::atomic<std::size_t> spawned_ = 0;
  std::function<void()> look_for_mail_;
  bool has_own_cores_;  ///< Whether the run is one process, with a core for each thread.
  std::atomic<std::size_t> loans_ = 0;  ///< Threads whose actors thread 0 runs for now.
  std::mutex sleep_mutex_;
  std::atomic<bool> is_halted_ = false;
  caf::detail::thread_safe_actor_clock clock_;
  std::thread clock_thread_;
};

}  // namespace ganglion
