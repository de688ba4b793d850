#pragma once

// What goes back to the host.

#include <ganglion/detail/cost_model.hpp>

#include "population/block.hpp"
#include "protocol/commands.hpp"

namespace ganglion {

struct step_record {
  std::uint64_t fired = 0;
  std::uint64_t hash = 0;
  std::uint64_t ahead_max = 0;  ///< The most turns that a unit has had beyond its due.
  bool may_wake = false;  ///< A message, a timer or a controller could yet make a guard ready.
};

/// The fewest and the most turns that a PE's units have had by the end of a tick, from any base.
struct turn_mark {
  std::uint64_t tick;
  node_id pe;
  std::int64_t least = INT64_MAX;
  std::int64_t most = INT64_MIN;

  void include(std::int64_t turns) {
    least = std::min(least, turns);
    most = std::max(most, turns);
  }
};

struct logged_job : node_job {
  std::uint64_t tick;
};

/// For the observers and the meter of leads.
struct event_log {
  std::vector<turn_mark> marks;
  std::vector<fire_event> fires;
  std::vector<hop_event> hops;
  std::vector<work_event> work;
  std::vector<spike_event> spikes;

  void merge(event_log&& other);
};

/// A node's answer to a command, and those of the nodes below it. Merging is exact, and the host
/// sorts the lists, so the order of merges never shows.
struct reply {
  query_answer units;
  event_log events;
  std::vector<step_record> steps;
  std::vector<logged_job> jobs;  ///< Each node's stay in their order.
  bool is_unsettled = false;
  std::uint64_t tick_reached = 0;  ///< Under the free clock: by the PE that got furthest.
  std::size_t spawned = 0;
  saved_nodes nodes;

  // For a `tally`. They are those of `traffic`.
  std::uint64_t packets = 0;
  std::uint64_t addressed = 0;
  std::uint64_t delivered = 0;
  std::vector<link_traffic> links;

  void merge(reply&& other);
  /// Takes all of a record but the work and the count, which it returns.
  std::uint64_t take(firing_record& fired);
};

/// Why none of some nodes can move.
struct stall_report {
  std::vector<std::string> failures;
  std::map<node_id, std::vector<std::string>> waits;
  // Straight between workers.
  std::uint64_t batches_sent = 0;
  std::uint64_t batches_heard = 0;

  void merge(stall_report&& other);
  std::string describe() const;
};

}  // namespace ganglion
