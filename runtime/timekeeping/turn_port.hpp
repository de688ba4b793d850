#pragma once

#include "protocol/timed_turn.hpp"

namespace ganglion {

/// The timekeeper's way to the PEs' actors. Several may be at their turns at once.
class turn_port {
public:
  virtual ~turn_port() = default;

  virtual void begin_turn(const std::shared_ptr<timed_turn>& turn) = 0;
  /// Once for each `begin_turn`. Throws `run_error` if an actor has died.
  virtual void await_turn(const timed_turn& turn) = 0;
};

}  // namespace ganglion
