#pragma once

#include <atomic>
#include <condition_variable>

#include "transport/gateway.hpp"

namespace ganglion {

/// A worker's part in one run.
class worker_session {
public:
  /// Unless they `reach_workers`, all that it sends goes to process 0.
  worker_session(process_links links, bool reach_workers)
      : links_(std::move(links)), reach_workers_(reach_workers) {}

  // These three are for the transport's thread.
  void take(std::string message);
  void take_from_worker(std::string batch);
  void end();

  /// Builds and runs its actors, until the end. Returns why it could not, if so.
  std::optional<std::string> work(const registry& types, std::size_t threads);

private:
  /// Waits for the config, or for a round of edits. Empty at the end.
  std::optional<std::string> next_config();
  void run(std::string message, const registry& types, std::size_t threads);

  void send_batch(std::size_t process, std::string batch);

  process_links links_;
  bool reach_workers_;
  std::atomic<std::uint64_t> batches_sent_ = 0;
  std::atomic<std::uint64_t> batches_heard_ = 0;
  inbound_queue mail_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string config_;
  std::atomic<bool> has_config_ = false;
  std::atomic<bool> is_probed_ = false;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace ganglion
