#include "transport/worker_session.hpp"

namespace ganglion {

void worker_session::take(std::string message) {
  const message_kind kind = envelope_of(message).kind;
  if (kind == message_kind::packets) {
    return mail_.deliver(std::move(message));
  }
  if (kind == message_kind::config || kind == message_kind::edits) {
    const std::lock_guard guard(mutex_);
    config_ = std::move(message);
    has_config_ = true;
    changed_.notify_all();
  } else {
    is_probed_ = true;
  }
  mail_.nudge();
}

void worker_session::take_from_worker(std::string batch) {
  mail_.deliver(std::move(batch));
  ++batches_heard_;
}

void worker_session::send_batch(std::size_t process, std::string batch) {
  const bool is_direct = reach_workers_ && process != 0;
  batches_sent_ += is_direct ? 1 : 0;
  links_.send(is_direct ? process : 0, std::move(batch));
}

void worker_session::end() {
  {
    const std::lock_guard guard(mutex_);
    has_ended_ = true;
    changed_.notify_all();
  }
  mail_.nudge();
}

std::optional<std::string> worker_session::next_config() {
  std::unique_lock guard(mutex_);
  changed_.wait(guard, [&] { return has_config_ || has_ended_; });
  has_config_ = false;
  return has_ended_ ? std::nullopt : std::optional(std::exchange(config_, {}));
}

std::optional<std::string> worker_session::work(const registry& types, std::size_t threads) {
  std::optional<std::string> failure;
  while (auto message = next_config()) {
    try {
      run(std::move(*message), types, threads);
    } catch (const std::exception& error) {
      failure = error.what();
      links_.send(0, encode({message_kind::refusal}, *failure));
    }
  }
  return failure;
}

void worker_session::run(std::string message, const registry& types, std::size_t threads) {
  const std::uint32_t first_generation = envelope_of(message).generation;
  auto given = body_of<worker_config>(std::exchange(message, {}));
  const std::size_t process = given.process;
  const std::size_t processes = given.process_count;
  const run_options options{.threads = threads,
                            .should_stop = [this] { return has_ended_.load(); }};
  const auto model = build_from_config(std::move(given), types, options);
  gateway others(*model, process, processes,
                 {[this](std::size_t to, std::string batch) { send_batch(to, std::move(batch)); },
                  links_.look_for_mail});
  engine actors(*model, options, &others);
  const inbound_queue::attachment attached(mail_, actors);
  const auto begin = [&](std::uint32_t generation) {
    others.set_generation(generation);
    mail_.admit(generation);
  };
  for (begin(first_generation); !has_ended_;) {
    // An answer is true only if the actors rest after the probe has come.
    const bool was_probed = is_probed_;
    const std::uint64_t heard = batches_heard_;
    if (actors.run_until([&] { return has_config_ || has_ended_; })) {
      if (const auto round = next_config()) {
        model->adopt(follow_edits(body_of<worker_edits>(*round), *model));
        begin(envelope_of(*round).generation);
      }
    } else if (was_probed) {
      is_probed_ = false;
      stall_report found = actors.inquire();
      found.batches_sent = batches_sent_;
      found.batches_heard = heard;
      links_.send(0, encode({message_kind::stall_report}, found));
    } else if (!is_probed_) {
      actors.sleep(std::chrono::hours(1));
    }
  }
}

}  // namespace ganglion
