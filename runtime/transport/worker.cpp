#include <ganglion/worker.hpp>

#include <fmt/format.h>

#include "transport/transport.hpp"
#include "transport/worker_session.hpp"

namespace ganglion {

class worker::implementation final : transport_listener {
public:
  implementation(const registry& types, worker_options options)
      : types_(&types),
        options_(std::move(options)),
        transport_(make_transport(
            options_.address,
            {greeting_of(types), tls_role::worker, options_.tls,
             options_.drops_silent_host ? std::optional(host_silence_max) : std::nullopt},
            *this)) {
    options_.address.port = transport_->listen(options_.address);
  }

  const endpoint& address() const { return options_.address; }

  bool serve_one_run() {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return waiting_ || is_stopped_; });
    if (is_stopped_) {
      return false;
    }
    const std::shared_ptr<worker_session> run = std::exchange(waiting_, nullptr);
    guard.unlock();
    if (const auto failure = run->work(*types_, options_.threads)) {
      log("could not take its share: " + *failure);
    }
    return true;
  }

  void stop() {
    const std::lock_guard guard(mutex_);
    is_stopped_ = true;
    if (latest_) {
      latest_->end();
    }
    changed_.notify_all();
  }

private:
  static constexpr std::chrono::seconds host_silence_max{60};

  void log(const std::string& line) const {
    if (options_.log) {
      options_.log(line);
    }
  }

  void on_open(connection_id peer, const std::string& address) override {
    log("working for " + address);
    const std::lock_guard guard(mutex_);
    open_connection_ = peer;
    waiting_ = latest_ = std::make_shared<worker_session>(
        process_links{[this, peer](std::size_t, std::string message) {
          transport_->send(peer, std::move(message));
        }},
        false);
    changed_.notify_all();
  }

  void on_message(connection_id /*peer*/, std::string message) override {
    latest_->take(std::move(message));
  }

  void on_end(const closed_connection& ended) override {
    if (ended.connection == open_connection_) {
      latest_->end();
      log(fmt::format("the run of {} {}", ended.address,
                      ended.cause == close_cause::closed ? "has ended" : "was given up"));
    } else if (ended.cause == close_cause::other_version) {
      log(fmt::format("refused {}, which runs {}", ended.address, excerpt(ended.greeting)));
    } else if (ended.cause == close_cause::other_user) {
      log(fmt::format("refused {}, which belongs to another user", ended.address));
    } else if (!ended.tls_fault.empty()) {
      log(fmt::format("TLS with {} failed: {}", ended.address, ended.tls_fault));
    } else if (ended.cause != close_cause::closed) {
      log(fmt::format("refused {}, which gave no greeting", ended.address));
    }
  }

  const registry* types_;
  worker_options options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopped_ = false;
  /// The next run may open its connection while the actors of the last are still ending.
  std::shared_ptr<worker_session> waiting_;
  // Only the transport's thread changes these two.
  std::shared_ptr<worker_session> latest_;
  std::optional<connection_id> open_connection_;
  std::unique_ptr<transport> transport_;  ///< Last, since its thread uses all the others.
};

worker::worker(const registry& types, worker_options options)
    : self_(std::make_unique<implementation>(types, std::move(options))) {}

worker::~worker() = default;

const endpoint& worker::address() const {
  return self_->address();
}

bool worker::serve_one_run() {
  return self_->serve_one_run();
}

void worker::stop() {
  self_->stop();
}

}  // namespace ganglion
