#include "host/conductor.hpp"

namespace ganglion {

conductor::conductor(const blueprint& plans, const run_options& options, crew* workers)
    : plans_(&plans),
      workers_(workers),
      gateway_(workers != nullptr ? workers->brief(plans) : nullptr),
      engine_(plans, options, gateway_.get()) {
  if (workers != nullptr) {
    attachment_.emplace(workers->mail(), engine_, gateway_->generation());
  }
}

parcel conductor::receive() {
  std::optional<standstill> stuck;
  if (workers_ != nullptr) {
    stuck = workers_->run_until_packets(engine_);
  } else if (!engine_.run_until([&] { return !engine_.packets().empty(); })) {
    stuck.emplace();
  }
  if (stuck) {
    stuck->merge(engine_.inquire());
    throw run_error(stuck->describe());
  }
  return std::exchange(engine_.packets(), {});
}

void conductor::issue(order::any given, parcel feeds) {
  feeds.push_back({.source = plans_->nodes().host_node(),
                   .targets = to_nodes(plans_->working_nodes()),
                   .content = content::ordered{
                       issued_++, std::make_shared<const order::any>(std::move(given))}});
  engine_.send(std::move(feeds));
}

void conductor::halt() {
  engine_.send({{.source = plans_->nodes().host_node(),
                 .targets = to_nodes(plans_->working_nodes()),
                 .content = content::halt{issued_ - 1}}});
}

report conductor::await(const packet_listener& listener) {
  for (;; mail_.pop_front()) {
    if (mail_.empty()) {
      std::ranges::move(receive(), std::back_inserter(mail_));
    }
    if (const auto* answer = std::get_if<content::reported>(&mail_.front().content)) {
      report result = std::move(*answer->result);
      mail_.pop_front();
      ++answered_;
      spawned_ += std::exchange(result.spawned, 0);
      return result;
    }
    listener(mail_.front());
  }
}

report conductor::carry_out(order::any given) {
  require_idle();
  issue(std::move(given));
  return await();
}

void conductor::require_idle() const {
  if (orders_out() > 0) {
    throw run_error("this run has already failed, and cannot go on");
  }
}

}  // namespace ganglion
