#include "simulation/command_channel.hpp"

namespace ganglion {

command_channel::command_channel(const partitioned_model& model, const run_options& options,
                                 worker_pool* workers)
    : model_(&model),
      workers_(workers),
      engine_(model, options, workers != nullptr ? &workers->configure(model) : nullptr) {
  if (workers != nullptr) {
    attachment_.emplace(workers->mail(), engine_);
  }
}

packet_batch command_channel::receive() {
  std::optional<stall_report> stuck;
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

void command_channel::issue(host_command::any given, packet_batch feeds) {
  feeds.push_back({.source = model_->nodes().host_node(),
                   .targets = to_nodes(model_->working_nodes()),
                   .content = content::commanded{
                       issued_++, std::make_shared<const host_command::any>(std::move(given))}});
  engine_.send(std::move(feeds));
}

void command_channel::halt() {
  engine_.send({{.source = model_->nodes().host_node(),
                 .targets = to_nodes(model_->working_nodes()),
                 .content = content::halt{issued_ - 1}}});
}

reply command_channel::await(const packet_listener& listener) {
  for (;; mail_.pop_front()) {
    if (mail_.empty()) {
      std::ranges::move(receive(), std::back_inserter(mail_));
    }
    if (const auto* answer = std::get_if<content::replied>(&mail_.front().content)) {
      reply result = std::move(*answer->result);
      mail_.pop_front();
      ++answered_;
      spawned_ += std::exchange(result.spawned, 0);
      return result;
    }
    listener(mail_.front());
  }
}

reply command_channel::carry_out(host_command::any given) {
  require_idle();
  issue(std::move(given));
  return await();
}

void command_channel::begin_turn(const std::shared_ptr<timed_turn>& turn) {
  ++turns_out_;
  engine_.send(turn);
}

void command_channel::await_turn(const timed_turn& turn) {
  if (!engine_.run_until([&] { return turn.is_back; })) {
    throw run_error(engine_.inquire().describe());
  }
  --turns_out_;
}

void command_channel::require_idle() const {
  if (commands_out() > 0) {
    throw run_error("this run has already failed, and cannot go on");
  }
}

}  // namespace ganglion
