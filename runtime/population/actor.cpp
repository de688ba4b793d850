#include <ganglion/actor.hpp>

#include <algorithm>

namespace ganglion {

actor_type::actor_type(const unit_setup& setup) : unit_type(setup) {
  definition().is_free_standing = true;
  process("act");
  act_ = definition().processes.back().get();
  act_->body = [this](const unit_run& run) { take_turn(run); };
}

void actor_type::on_turn(std::function<void()> action) {
  action_ = std::move(action);
  act_->waits_for_an_event = false;
}

void actor_type::on_timer(const timer& awaited, std::function<void()> action) {
  add_handler({event_handler::event::timer,
               awaited.index(),
               {},
               [action = std::move(action)](unit, address, const std::byte*) { action(); }});
}

void actor_type::on_start(std::function<void()> action) {
  on_timer(timer(this, ":start", 1), std::move(action));
  std::ranges::rotate(act_->handlers, act_->handlers.end() - 1);
}

void actor_type::add_handler(event_handler added) {
  act_->handlers.push_back(std::move(added));
  act_->waits_for_an_event = !action_;
}

address actor_type::sender() const {
  if (!sender_) {
    throw std::logic_error(
        "there is no sender here; only a message has one, or a packet from a unit or an actor to "
        "an inbox that does not sum");
  }
  return *sender_;
}

void actor_type::take_turn(const unit_run& run) {
  for (const std::size_t outbox : *act_->posts) {
    definition().fields[outbox]->is_withheld = true;
  }
  for (std::size_t lane = 0; lane < run.lanes; ++lane) {
    self_ = unit(run.first, lane, run.stride);
    for (const listener& port : listeners_) {
      hear_packets(port);
    }
    sender_.reset();
    if (!act_->handlers.empty()) {
      definition().mail->hear(self_, *act_);
      sender_.reset();
    }
    if (action_) {
      action_();
    }
  }
}

void actor_type::hear_packets(const listener& port) {
  input_definition& input = *definition().inputs[port.input];
  sender_.reset();
  if (input.is_site() && input.is_fresh) {
    port.hear();
  }
  for (const inbox_packet& each : input.packets) {
    input.data = each.data;
    input.lane_stride = each.lane_stride;
    sender_ = each.sender;
    port.hear();
  }
}

}  // namespace ganglion
