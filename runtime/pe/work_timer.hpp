#pragma once

#include <chrono>
#include <utility>

#include "protocol/reply.hpp"

namespace ganglion {

/// Times a PE's tick for the observers. Unless `begin` was called, it does nothing.
class work_timer {
public:
  /// The first turn of a tick starts it.
  void begin(node_id pe, const turn_call& call) {
    if (!event_ && call.is_traffic()) {
      const auto& processes = call.program->processes;
      event_ = {call.tick, pe, call.program->layer,
                processes.size() == 1 ? static_cast<std::uint32_t>(processes.front())
                                      : work_event::any_process};
      note(&work_event::began);
    }
  }

  void note(std::int64_t work_event::*moment) {
    if (event_) {
      const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
      (*event_).*moment = now.count();
    }
  }

  void count_updates(std::uint64_t updates) {
    if (event_) {
      event_->updates += updates;
    }
  }

  void end(reply& result) {
    if (event_) {
      note(&work_event::ended);
      result.events.work.push_back(*std::exchange(event_, std::nullopt));
    }
  }

private:
  std::optional<work_event> event_;
};

}  // namespace ganglion
