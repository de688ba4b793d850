#include <ganglion/worker.hpp>

#include <fmt/format.h>

#include "remote/engagement.hpp"
#include "remote/switchboard.hpp"

namespace ganglion {

class worker::implementation final : line_listener {
public:
  implementation(const registry& types, worker_options options)
      : types_(&types),
        options_(std::move(options)),
        lines_({greeting_of(types), tls_role::worker, options_.tls,
                options_.drops_silent_host ? std::optional(host_silence_max) : std::nullopt},
               *this) {
    options_.address.port = lines_.listen(options_.address);
  }

  const endpoint& address() const { return options_.address; }

  bool serve_one_run() {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return waiting_ || is_stopped_; });
    if (is_stopped_) {
      return false;
    }
    const std::shared_ptr<engagement> run = std::exchange(waiting_, nullptr);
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

  void on_open(line_id line, const std::string& address) override {
    log("working for " + address);
    const std::lock_guard guard(mutex_);
    open_line_ = line;
    waiting_ = latest_ = std::make_shared<engagement>(
        [this, line](std::string message) { lines_.send(line, std::move(message)); });
    changed_.notify_all();
  }

  void on_message(line_id /*line*/, std::string message) override {
    latest_->take(std::move(message));
  }

  void on_end(const ended_line& ended) override {
    if (ended.line == open_line_) {
      latest_->end();
      log(fmt::format("the run of {} {}", ended.address,
                      ended.cause == line_end::closed ? "has ended" : "was given up"));
    } else if (ended.cause == line_end::other_version) {
      log(fmt::format("refused {}, which runs {}", ended.address, excerpt(ended.greeting)));
    } else if (ended.cause == line_end::other_user) {
      log(fmt::format("refused {}, which belongs to another user", ended.address));
    } else if (!ended.tls_fault.empty()) {
      log(fmt::format("TLS with {} failed: {}", ended.address, ended.tls_fault));
    } else if (ended.cause != line_end::closed) {
      log(fmt::format("refused {}, which gave no greeting", ended.address));
    }
  }

  const registry* types_;
  worker_options options_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_stopped_ = false;
  /// The next run may open its line while the actors of the last are still ending.
  std::shared_ptr<engagement> waiting_;
  // Only the switchboard's thread changes these two.
  std::shared_ptr<engagement> latest_;
  std::optional<line_id> open_line_;
  switchboard lines_;  ///< Last, since its thread uses all the others.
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
