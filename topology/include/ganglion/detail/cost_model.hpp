#pragma once

#include <ganglion/detail/timed_machine.hpp>

namespace ganglion {

/// Replays what the nodes of a lockstep run did, on a `timed_machine`. It gives the same figures
/// every time.
///
/// A PE does its jobs in order. No step starts before the one before the last has ended everywhere,
/// which also bounds the model's memory.
class cost_model {
public:
  /// `machine` must outlive the model. `seed` draws slowdowns and jitter.
  cost_model(const topology& machine, const costs& prices, std::uint64_t seed = 1);
  cost_model(const cost_model&) = delete;
  cost_model& operator=(const cost_model&) = delete;
  ~cost_model();

  /// These throw `run_error` if a node waits for packets that never come.
  void add(workload step);
  /// For all the steps so far. Asking changes no later figure.
  bill total() const;
  /// Ends all the steps so far, and hands the machine to another driver, which must leave it at
  /// rest before the next `add`.
  timed_machine& lend_machine();

private:
  class replay;
  std::unique_ptr<replay> replay_;
};

}  // namespace ganglion
