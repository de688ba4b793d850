#pragma once

#include <atomic>
#include <condition_variable>

#include "remote/gateway.hpp"

namespace ganglion {

/// A worker's part in one run.
class engagement {
public:
  /// `send` reaches the host, from any thread.
  explicit engagement(std::function<void(std::string message)> send) : send_(std::move(send)) {}

  // These two are for the switchboard's thread.
  void take(std::string message);
  void end();

  /// Builds and runs each generation of actors, until the end. Returns why it could not, if so.
  std::optional<std::string> work(const registry& types, std::size_t threads);

private:
  /// Waits for one. Empty at the end.
  std::optional<std::string> next_charter();
  /// Until another charter comes, or the end.
  void run_generation(std::string message, const registry& types, std::size_t threads);

  std::function<void(std::string)> send_;
  mailroom mail_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string charter_;
  std::atomic<bool> has_charter_ = false;
  std::atomic<bool> is_probed_ = false;
  std::atomic<bool> has_ended_ = false;
};

}  // namespace ganglion
