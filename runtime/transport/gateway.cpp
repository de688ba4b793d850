#include "transport/gateway.hpp"

#include "partition/processes.hpp"

namespace ganglion {

gateway::gateway(const partitioned_model& model, std::size_t own_process, std::size_t processes,
                 process_links links)
    : processes_(assign_processes(model, processes)),
      own_process_(own_process),
      links_(std::move(links)) {}

void gateway::send(node_id node, const packet_batch& packets) {
  const auto process = static_cast<std::uint32_t>(process_of(node));
  links_.send(process, encode({message_kind::packets, generation_, process, node}, packets));
}

inbound_queue::attachment::attachment(inbound_queue& queue, engine& actors) : queue_(&queue) {
  const std::lock_guard guard(queue.mutex_);
  queue.engine_ = &actors;
}

inbound_queue::attachment::~attachment() {
  const std::lock_guard guard(queue_->mutex_);
  queue_->engine_ = nullptr;
}

void inbound_queue::admit(std::uint32_t generation) {
  const std::lock_guard guard(mutex_);
  generation_ = generation;
  for (std::string& message : std::exchange(early_, {})) {
    deliver_locked(std::move(message));
  }
}

void inbound_queue::deliver(std::string message) {
  const std::lock_guard guard(mutex_);
  deliver_locked(std::move(message));
}

void inbound_queue::deliver_locked(std::string message) {
  const envelope head = envelope_of(message);
  if (head.generation > generation_) {
    early_.push_back(std::move(message));
  } else if (engine_ != nullptr) {
    engine_->deliver(head.node, std::move(message));
  }
}

void inbound_queue::nudge() {
  const std::lock_guard guard(mutex_);
  if (engine_ != nullptr) {
    engine_->nudge();
  }
}

}  // namespace ganglion
