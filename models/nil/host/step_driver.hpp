#pragma once

#include "nil/net/live_nodes.hpp"

namespace ganglion::nil {

/// Thrown when the experiment's `steps` are used up.
struct out_of_steps {};

/// Decides how far `run_net` and `get` take the net. Each may be cut short at any step, and is then
/// simply called again.
class step_driver {
public:
  /// `nodes` must outlive it.
  step_driver(live_nodes& nodes, timing how, std::optional<std::uint64_t> steps_max)
      : nodes_(&nodes), timing_(how), steps_max_(steps_max) {}

  plan step() const;
  /// Two sweeps in the serial mode. In the others, until no guard is ready.
  void run_net();
  /// Throws `fault` for a deadlock.
  float get(link_id awaited);

  bool is_stopped = false;  ///< By `stop`, until `go`.

private:
  /// Returns whether any node fired. If none did, no guard is ready.
  bool run_steps(std::uint64_t steps);
  std::uint64_t steps_left() const;
  std::uint64_t steps_between_looks() const;

  live_nodes* nodes_;
  timing timing_;
  std::optional<std::uint64_t> steps_max_;
};

}  // namespace ganglion::nil
