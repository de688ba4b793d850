#pragma once

#include <map>

#include <ganglion/machine.hpp>

#include "protocol/packet.hpp"

namespace ganglion {

/// Sorts the nodes' job traces into whole steps, and hands those to the cost model. So its figures
/// do not depend on how the steps were cut into commands. Without costs it does nothing.
class cost_meter {
public:
  /// `hardware.nodes` must outlive the meter.
  cost_meter(const machine& hardware, std::uint64_t seed);

  /// Call it before the steps are ordered, if they are traffic. `feeds` are their trains.
  void open_steps(std::uint64_t first_tick, std::uint64_t ticks_each, std::uint64_t steps,
                  const packet_batch& feeds = {});
  /// Takes a reply's jobs. They complete the steps that start before `tick`.
  void close_before(std::uint64_t tick, reply& source);

  std::optional<bill> total() const;
  /// Requires costs.
  cost_model& model() { return model_.value(); }

private:
  std::optional<cost_model> model_;
  std::map<std::uint64_t, workload> open_steps_;  ///< By first tick.
};

}  // namespace ganglion
