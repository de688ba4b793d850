#include "remote/engagement.hpp"

namespace ganglion {

void engagement::take(std::string message) {
  const message_kind kind = envelope_of(message).kind;
  if (kind == message_kind::parcel) {
    return mail_.deliver(std::move(message));
  }
  if (kind == message_kind::charter) {
    const std::lock_guard guard(mutex_);
    charter_ = std::move(message);
    has_charter_ = true;
    changed_.notify_all();
  } else {
    is_probed_ = true;
  }
  mail_.nudge();
}

void engagement::end() {
  {
    const std::lock_guard guard(mutex_);
    has_ended_ = true;
    changed_.notify_all();
  }
  mail_.nudge();
}

std::optional<std::string> engagement::next_charter() {
  std::unique_lock guard(mutex_);
  changed_.wait(guard, [&] { return has_charter_ || has_ended_; });
  has_charter_ = false;
  return has_ended_ ? std::nullopt : std::optional(std::exchange(charter_, {}));
}

std::optional<std::string> engagement::work(const registry& types, std::size_t threads) {
  std::optional<std::string> failure;
  while (auto message = next_charter()) {
    try {
      run_generation(std::move(*message), types, threads);
    } catch (const std::exception& error) {
      failure = error.what();
      send_(seal({message_kind::refusal}, *failure));
    }
  }
  return failure;
}

void engagement::run_generation(std::string message, const registry& types, std::size_t threads) {
  const std::uint32_t generation = envelope_of(message).generation;
  charter given = charter_of(std::exchange(message, {}));
  const std::size_t process = given.process;
  const std::size_t processes = given.process_count;
  const run_options options{.threads = threads,
                            .should_stop = [this] { return has_ended_.load(); }};
  const auto plans = follow_charter(std::move(given), types, options);
  gateway others(*plans, process, processes, generation,
                 [this](std::size_t, std::string parcel) { send_(std::move(parcel)); });
  engine actors(*plans, options, &others);
  const mailroom::attachment attached(mail_, actors, generation);
  for (;;) {
    // An answer is true only if the actors rest after the probe has come.
    const bool was_probed = is_probed_;
    if (actors.run_until([&] { return has_charter_ || has_ended_; })) {
      return;
    }
    if (was_probed) {
      is_probed_ = false;
      send_(seal({message_kind::standstill}, actors.inquire()));
    } else if (!is_probed_) {
      actors.sleep(std::chrono::hours(1));
    }
  }
}

}  // namespace ganglion
