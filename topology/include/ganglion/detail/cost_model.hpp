#pragma once

#include <ganglion/costs.hpp>
#include <ganglion/detail/workload.hpp>

namespace ganglion {

/// How a PE spent the simulated time.
struct time_split {
  double computing = 0;
  double sending = 0;
  double waiting = 0;
};

/// What crossed one link in one direction.
struct link_traffic {
  node_id from;
  node_id to;
  std::uint64_t packets = 0;
  std::uint64_t bytes = 0;
  double busy_seconds = 0;  ///< Only in a `bill`.
};

struct pe_use {
  node_id pe;
  time_split seconds;
};

/// What some work cost.
struct bill {
  double seconds = 0;
  double joules = 0;
  std::uint64_t operations = 0;
  std::uint64_t slots = 0;          ///< Of all the time quanta.
  std::uint64_t packets = 0;        ///< That left their senders. A multicast is one.
  std::vector<pe_use> pes;          ///< The working ones, rising.
  std::vector<link_traffic> links;  ///< Those that were used, in order.

  /// Over the PEs. Its parts add up to `seconds`.
  time_split mean_split() const;
  /// The one that was busy longest, or else carried most. Null if none was used.
  const link_traffic* busiest_link() const;
  /// The one that waited least.
  const pe_use& busiest_pe() const;
};

/// A discrete-event model of a machine at work. It gives the same figures every time.
///
/// Packets are stored and forwarded. Each direction of a link carries one at a time, in the order
/// in which they reach it. A PE does one job at a time, and packets pass through it for nothing.
/// No step starts before the one before the last has ended everywhere, which also bounds the
/// model's memory.
class cost_model {
public:
  /// `machine` must outlive the model.
  cost_model(const topology& machine, const costs& prices);
  cost_model(const cost_model&) = delete;
  cost_model& operator=(const cost_model&) = delete;
  ~cost_model();

  /// This and `total` throw `run_error` if a node waits for packets that never come.
  void add(workload step);
  /// For all the steps so far. Asking changes no later figure.
  bill total() const;

private:
  class simulation;
  std::unique_ptr<simulation> simulation_;
};

}  // namespace ganglion
