#include "remote/gateway.hpp"

#include "description/processes.hpp"

namespace ganglion {

gateway::gateway(const blueprint& plans, std::size_t own_process, std::size_t processes,
                 std::uint32_t generation, sender send)
    : processes_(assign_processes(plans, processes)),
      own_process_(own_process),
      generation_(generation),
      send_(std::move(send)) {}

void gateway::send(node_id node, const parcel& packets) {
  const auto process = static_cast<std::uint32_t>(process_of(node));
  send_(process, seal({message_kind::parcel, generation_, process, node}, packets));
}

mailroom::attachment::attachment(mailroom& room, engine& actors, std::uint32_t generation)
    : room_(&room) {
  const std::lock_guard guard(room.mutex_);
  room.engine_ = &actors;
  room.generation_ = generation;
  for (std::string& message : std::exchange(room.early_, {})) {
    room.deliver_locked(std::move(message));
  }
}

mailroom::attachment::~attachment() {
  const std::lock_guard guard(room_->mutex_);
  room_->engine_ = nullptr;
}

void mailroom::deliver(std::string message) {
  const std::lock_guard guard(mutex_);
  deliver_locked(std::move(message));
}

void mailroom::deliver_locked(std::string message) {
  const envelope head = envelope_of(message);
  if (head.generation > generation_) {
    early_.push_back(std::move(message));
  } else if (head.generation == generation_ && engine_ != nullptr) {
    engine_->deliver(head.node, std::move(message));
  }
}

void mailroom::nudge() {
  const std::lock_guard guard(mutex_);
  if (engine_ != nullptr) {
    engine_->nudge();
  }
}

}  // namespace ganglion
