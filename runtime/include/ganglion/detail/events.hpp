#pragma once

// What observers hear.

#include <optional>

#include <ganglion/edit.hpp>
#include <ganglion/network.hpp>
#include <ganglion/timing.hpp>
#include <ganglion/topology.hpp>

namespace ganglion {

/// A unit ran a process.
struct fire_event {
  std::uint64_t tick;
  unit_id unit;
  std::uint64_t step;  ///< How often this unit has now fired.
  layer_id layer{};
  std::uint32_t member = 0;
  std::optional<double> time;  ///< Under the simulated clock: the second at which it ended.

  auto operator<=>(const fire_event&) const = default;
};

/// A neuron fired a spike. Two in one step are two events.
struct spike_event {
  std::uint64_t step;  ///< From 1. Its time is step dt.
  unit_id unit;
  layer_id layer{};
  std::uint32_t member = 0;

  auto operator<=>(const spike_event&) const = default;
};

/// A packet crossed a link.
struct hop_event {
  /// Of a message, of packets that were joined, and of one that keeps the simulated clock's bound.
  static constexpr channel_id no_channel{UINT32_MAX};

  std::uint64_t tick;
  node_id from;
  node_id to;
  channel_id channel;
  std::uint64_t bytes;
  std::optional<double> time;      ///< Under the simulated clock: the second at which it arrived.
  std::optional<unit_ref> sender;  ///< Of a message.

  auto operator<=>(const hop_event&) const = default;
};

/// A PE's part in a tick. The times are nanoseconds: of simulated time under that clock, and else
/// of the system clock of the PE's computer, so that they differ from run to run.
struct work_event {
  static constexpr std::uint32_t any_process = UINT32_MAX;

  std::uint64_t tick;
  node_id pe;
  layer_id layer;         ///< The first that had a turn there.
  std::uint32_t process;  ///< Among its type's, if the turn was for one alone.
  std::uint64_t updates = 0;
  std::int64_t began = 0;
  std::int64_t posted = 0;  ///< Its units have fired, and their packets have left.
  std::int64_t obeyed = 0;  ///< Their sites have learnt.
  std::int64_t ended = 0;   ///< The other PEs' packets have come.
  bool is_simulated = false;

  auto operator<=>(const work_event&) const = default;
};

/// After this tick a unit of `pe` had had `lead` turns more than the last unit of the whole net.
struct lead_event {
  std::uint64_t tick;
  node_id pe;
  std::uint64_t lead;
  staleness_sums staleness;  ///< Under the simulated clock: of what it read since its last event.
};

/// A point of a learning curve.
struct curve_value {
  std::string_view name;
  std::uint64_t step;
  double value;
};

struct progress {
  std::string_view activity;
  std::uint64_t steps_done;
  std::uint64_t steps_planned;
  std::optional<double> time_step;  ///< In ms, for a spiking net.
  bool is_scoring = false;          ///< Then these steps are no part of the run's count.
};

// An event as a line of a trace: JSON, with the line's end.

std::string as_json_line(const fire_event& event);
std::string as_json_line(const hop_event& event);
std::string as_json_line(const curve_value& point);
/// Of what a model prints.
std::string as_json_line(std::string_view text);

}  // namespace ganglion
