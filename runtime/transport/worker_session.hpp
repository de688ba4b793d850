#pragma once

#include <atomic>
#include <condition_variable>

#include "transport/gateway.hpp"

namespace ganglion {

/// A worker's part in one run.
class worker_session {
public:
  /// `send` reaches the host, from any thread.
  explicit worker_session(std::function<void(std::string message)> send) : send_(std::move(send)) {}

  // These two are for the transport's thread.
  void take(std::string message);
  void end();

  /// Builds and runs its actors, until the end. Returns why it could not, if so.
  std::optional<std::string> work(const registry& types, std::size_t threads);

private:
  /// Waits for the config, or for a round of edits. Empty at the end.
  std::optional<std::string> next_config();
  void run(std::string message, const registry& types, std::size_t threads);

  std::function<void(std::string)> send_;
  inbound_queue mail_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string config_;
  std::atomic<bool> has_config_ = false;
  std::atomic<bool> is_probed_ = false;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace ganglion
