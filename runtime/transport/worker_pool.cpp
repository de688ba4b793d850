#include "transport/worker_pool.hpp"

#include <fmt/format.h>

namespace ganglion {

namespace {

constexpr std::chrono::seconds worker_silence_max{3};
/// How long the host's actors rest before it asks whether the workers' do too.
constexpr std::chrono::milliseconds rest_before_inquiry{100};

connection_id connection_of(std::size_t process) {
  return id_at<connection_id>(process - 1);
}

}  // namespace

worker_pool::worker_pool(const machine& hardware, const registry& types, const run_options& options)
    : hardware_(&hardware),
      greeting_(greeting_of(types)),
      on_loss_(options.on_worker_lost),
      transport_(make_transport(hardware.workers.front(),
                                {greeting_, tls_role::host, hardware.tls, worker_silence_max},
                                *this)) {
  for (std::size_t index = 0; index < hardware.workers.size() && !has_loss_; ++index) {
    try {
      transport_->dial(hardware.workers[index]);
    } catch (const run_error& error) {
      lose(id_at<connection_id>(index), fmt::format("cannot be reached: {}", error.what()));
    }
  }
  {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return has_loss_ || connections_open_ == hardware.workers.size(); });
  }
  require_all();
}

remote_nodes& worker_pool::configure(const partitioned_model& model) {
  gateway_.emplace(model, 0, hardware_->process_count(),
                   process_links{[this](std::size_t process, std::string message) {
                                   send_batch(process, std::move(message));
                                 },
                                 [this] { transport_->look_for_mail(); }});
  const envelope head = next_generation(message_kind::config);
  worker_config given = make_worker_config(model, *hardware_);
  for (given.process = 1; given.process < given.process_count; ++given.process) {
    // A packet is cut into legs by following its routes through other nodes.
    given.machine = tabulate(model.nodes(), [&](node_id node) {
      return model.controllers().is_active() || gateway_->process_of(node) == given.process;
    });
    send_batch(given.process, encode(head, given));
  }
  return *gateway_;
}

void worker_pool::send_edits(const worker_edits& round) {
  const std::string message = encode(next_generation(message_kind::edits), round);
  for (std::size_t process = 1; process < hardware_->process_count(); ++process) {
    send_batch(process, message);
  }
}

envelope worker_pool::next_generation(message_kind kind) {
  gateway_->set_generation(++generation_);
  mail_.admit(generation_);
  return {kind, generation_};
}

void worker_pool::send_batch(std::size_t process, std::string message) {
  ++batches_;
  transport_->send(connection_of(process), std::move(message));
}

std::optional<stall_report> worker_pool::run_until_packets(engine& actors) {
  for (;;) {
    // The answers count only if they came before the host's own actors were seen to rest.
    std::optional<inquiry> known = last_inquiry();
    const bool has_news = actors.run_until([&] { return !actors.packets().empty() || has_loss_; });
    require_all();
    if (has_news) {
      return std::nullopt;
    }
    const bool is_answered = known && known->answers_missing == 0;
    if (is_answered && known->batches_before == batches_ && known->shows_rest_among_workers()) {
      return std::move(known->found);
    }
    if (!actors.sleep(rest_before_inquiry) && (!known || is_answered)) {
      start_inquiry();
    }
  }
}

std::optional<worker_pool::inquiry> worker_pool::last_inquiry() {
  const std::lock_guard guard(mutex_);
  if (inquiry_ && inquiry_->answers_missing == 0 && inquiry_->batches_before != batches_) {
    inquiry_.reset();
  }
  return inquiry_;
}

void worker_pool::start_inquiry() {
  {
    const std::lock_guard guard(mutex_);
    inquiry_ = {
        batches_, hardware_->workers.size(), {}, inquiry_ ? inquiry_->found.batches_heard : 0};
  }
  for (std::size_t process = 1; process < hardware_->process_count(); ++process) {
    transport_->send(connection_of(process), encode({message_kind::probe}, std::string()));
  }
}

void worker_pool::on_open(connection_id /*connection*/, const std::string& /*address*/) {
  const std::lock_guard guard(mutex_);
  ++connections_open_;
  changed_.notify_all();
}

void worker_pool::on_message(connection_id connection, std::string message) {
  const envelope head = envelope_of(message);
  if (head.kind == message_kind::packets && head.process == 0) {
    ++batches_;
    mail_.deliver(std::move(message));
  } else if (head.kind == message_kind::packets) {
    send_batch(head.process, std::move(message));
  } else if (head.kind == message_kind::stall_report) {
    const std::lock_guard guard(mutex_);
    inquiry_.value().found.merge(body_of<stall_report>(message));
    --inquiry_->answers_missing;
  } else {
    lose(connection, fmt::format("cannot go on: {}", body_of<std::string>(message)));
  }
}

std::string worker_pool::explain(const closed_connection& ended) const {
  if (ended.cause == close_cause::other_version) {
    return fmt::format("runs {}, and this is {}; install the same version on both",
                       excerpt(ended.greeting), excerpt(greeting_));
  }
  if (ended.cause == close_cause::gave_up) {
    return "is leaving the cluster, and has not called serve";
  }
  if (ended.cause == close_cause::other_user) {
    return "belongs to another user; start one of your own, or use TLS";
  }
  if (ended.greeting.empty() && ended.cause == close_cause::silent) {
    return "does not answer: it is busy with another run, frozen, or no ganglion worker";
  }
  if (ended.greeting.empty() && hardware_->tls) {
    return fmt::format(
        "refused the connection, or was refused{}; both sides need TLS, with a valid "
        "certificate for their role that the other's authority has signed, and the worker's must "
        "bear the name in machine.workers",
        ended.tls_fault.empty() ? "" : ": " + ended.tls_fault);
  }
  if (ended.greeting.empty()) {
    return "refused the connection: it needs a certificate, which [machine.tls] gives, "
           "belongs to another user, or is no ganglion worker";
  }
  if (ended.cause == close_cause::silent) {
    return fmt::format("has been silent for {} s: it is frozen, or cut off",
                       worker_silence_max.count());
  }
  return ended.cause == close_cause::closed ? "has gone: it was killed, or its connection broke"
                                            : "sent a message that is ill-formed";
}

void worker_pool::on_end(const closed_connection& ended) {
  lose(ended.connection, explain(ended));
}

void worker_pool::lose(connection_id connection, std::string_view why) {
  {
    const std::lock_guard guard(mutex_);
    if (has_loss_) {
      return;
    }
    loss_ = fmt::format("worker {} ({}) {}", index_of(connection) + 1,
                        hardware_->workers[index_of(connection)].text(), why);
    has_loss_ = true;
    changed_.notify_all();
  }
  mail_.nudge();
  if (on_loss_) {
    on_loss_(loss_);
  }
}

void worker_pool::require_all() const {
  if (has_loss_) {
    throw run_error(loss_);
  }
}

}  // namespace ganglion
