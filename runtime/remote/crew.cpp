#include "remote/crew.hpp"

#include <fmt/format.h>

namespace ganglion {

namespace {

constexpr std::chrono::seconds worker_silence_max{3};
/// How long the host's actors rest before it asks whether the workers' do too.
constexpr std::chrono::milliseconds rest_before_inquiry{100};

line_id line_of(std::size_t process) {
  return id_at<line_id>(process - 1);
}

}  // namespace

crew::crew(const machine& hardware, const registry& types, const run_options& options)
    : hardware_(&hardware),
      greeting_(greeting_of(types)),
      on_loss_(options.on_worker_lost),
      lines_({greeting_, tls_role::host, hardware.tls, worker_silence_max}, *this) {
  for (std::size_t index = 0; index < hardware.workers.size() && !has_loss_; ++index) {
    try {
      lines_.dial(hardware.workers[index]);
    } catch (const run_error& error) {
      lose(id_at<line_id>(index), fmt::format("cannot be reached: {}", error.what()));
    }
  }
  {
    std::unique_lock guard(mutex_);
    changed_.wait(guard, [&] { return has_loss_ || lines_open_ == hardware.workers.size(); });
  }
  require_all();
}

std::unique_ptr<gateway> crew::brief(const blueprint& plans) {
  auto way = std::make_unique<gateway>(plans, 0, hardware_->process_count(), ++generation_,
                                       [this](std::size_t process, std::string message) {
                                         send_parcel(process, std::move(message));
                                       });
  charter given = draw_up_charter(plans, *hardware_);
  for (given.process = 1; given.process < given.process_count; ++given.process) {
    given.machine = draw_chart(
        plans.nodes(), [&](node_id node) { return way->process_of(node) == given.process; });
    send_parcel(given.process, seal({message_kind::charter, generation_}, given));
  }
  return way;
}

void crew::send_parcel(std::size_t process, std::string message) {
  ++parcels_;
  lines_.send(line_of(process), std::move(message));
}

std::optional<standstill> crew::run_until_packets(engine& actors) {
  for (;;) {
    // The answers count only if they came before the host's own actors were seen to rest.
    std::optional<inquiry> known = last_inquiry();
    const bool has_news = actors.run_until([&] { return !actors.packets().empty() || has_loss_; });
    require_all();
    if (has_news) {
      return std::nullopt;
    }
    const bool is_answered = known && known->answers_missing == 0;
    if (is_answered && known->parcels_before == parcels_) {
      return std::move(known->found);
    }
    if (!actors.sleep(rest_before_inquiry) && (!known || is_answered)) {
      start_inquiry();
    }
  }
}

std::optional<crew::inquiry> crew::last_inquiry() {
  const std::lock_guard guard(mutex_);
  if (inquiry_ && inquiry_->answers_missing == 0 && inquiry_->parcels_before != parcels_) {
    inquiry_.reset();
  }
  return inquiry_;
}

void crew::start_inquiry() {
  {
    const std::lock_guard guard(mutex_);
    inquiry_ = {parcels_, hardware_->workers.size()};
  }
  for (std::size_t process = 1; process < hardware_->process_count(); ++process) {
    lines_.send(line_of(process), seal({message_kind::probe}));
  }
}

void crew::on_open(line_id /*line*/, const std::string& /*address*/) {
  const std::lock_guard guard(mutex_);
  ++lines_open_;
  changed_.notify_all();
}

void crew::on_message(line_id line, std::string message) {
  const envelope head = envelope_of(message);
  if (head.kind == message_kind::parcel && head.process == 0) {
    ++parcels_;
    mail_.deliver(std::move(message));
  } else if (head.kind == message_kind::parcel) {
    send_parcel(head.process, std::move(message));
  } else if (head.kind == message_kind::standstill) {
    const std::lock_guard guard(mutex_);
    inquiry_.value().found.merge(standstill_of(message));
    --inquiry_->answers_missing;
  } else {
    lose(line, fmt::format("cannot go on: {}", text_of(message)));
  }
}

std::string crew::explain(const ended_line& ended) const {
  if (ended.cause == line_end::other_version) {
    return fmt::format("runs {}, and this is {}; install the same version on both",
                       excerpt(ended.greeting), excerpt(greeting_));
  }
  if (ended.cause == line_end::other_user) {
    return "belongs to another user; start one of your own, or use TLS";
  }
  if (ended.greeting.empty() && ended.cause == line_end::silent) {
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
  if (ended.cause == line_end::silent) {
    return fmt::format("has been silent for {} s: it is frozen, or cut off",
                       worker_silence_max.count());
  }
  return ended.cause == line_end::closed ? "has gone: it was killed, or its connection broke"
                                         : "sent a message that is ill-formed";
}

void crew::on_end(const ended_line& ended) {
  lose(ended.line, explain(ended));
}

void crew::lose(line_id line, std::string_view why) {
  {
    const std::lock_guard guard(mutex_);
    if (has_loss_) {
      return;
    }
    loss_ = fmt::format("worker {} ({}) {}", index_of(line) + 1,
                        hardware_->workers[index_of(line)].text(), why);
    has_loss_ = true;
    changed_.notify_all();
  }
  mail_.nudge();
  if (on_loss_) {
    on_loss_(loss_);
  }
}

void crew::require_all() const {
  if (has_loss_) {
    throw run_error(loss_);
  }
}

}  // namespace ganglion
