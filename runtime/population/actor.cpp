#include <ganglion/actor.hpp>

namespace ganglion {

actor_type::actor_type(const unit_setup& setup) : unit_type(setup) {
  definition().is_free_standing = true;
  process("act");
  definition().processes.back()->body = [this](const unit_run& run) { take_turn(run); };
}

void actor_type::take_turn(const unit_run& run) {
  for (const auto& field : definition().fields) {
    field->is_withheld = true;
  }
  for (std::size_t lane = 0; lane < run.lanes; ++lane) {
    self_ = unit(run.first, lane, run.stride);
    for (const listener& port : listeners_) {
      if (definition().inputs[port.input]->is_fresh) {
        port.hear();
      }
    }
    if (action_) {
      action_();
    }
  }
}

}  // namespace ganglion
