#pragma once

#include <optional>

#include <ganglion/edit.hpp>
#include <ganglion/field_values.hpp>

namespace ganglion {

class filed_field;

/// All that a run needs in order to go on. Only `clock` and `controllers` have any trace of
/// the machine.
struct snapshot {
  struct fed_values {
    channel_id channel;
    std::vector<std::byte> bytes;
    std::uint64_t stamp;
  };

  /// The simulated clock's time, its packets in flight, and what each PE has heard.
  struct simulated_clock {
    std::uint64_t machine_hash = 0;
    bool is_under_way = false;  ///< If not, another machine may simply start at time 0.
    std::vector<std::byte> state;
  };

  /// Their variables and the packets that they hold, and what the PEs have heard through them.
  struct controller_states {
    std::uint64_t machine_hash = 0;
    bool changes_results = false;  ///< If not, another machine's may simply start anew.
    std::vector<std::byte> state;
  };

  std::uint64_t steps = 0;
  std::uint64_t micro_steps = 0;
  std::uint64_t ticks = 0;
  std::uint64_t shakes = 0;
  std::size_t lanes = 1;
  std::vector<edit::any> edits;  ///< All that were made to the net, in order.
  std::vector<std::map<std::string, field_values>> layers;
  std::vector<fed_values> feeds;
  std::uint64_t lead_max = 0;
  std::optional<std::uint32_t> bound;  ///< From `set_bound`.
  std::optional<simulated_clock> clock;
  std::optional<controller_states> controllers;
  std::uint64_t synaptic_events = 0;
  std::uint64_t late_spikes = 0;
  /// By layer and name: the fields whose values lie in a file, and not in `layers`. Only those
  /// snapshots have any that a run itself saves or resumes.
  std::map<std::pair<std::size_t, std::string>, std::shared_ptr<const filed_field>> filed;
};

}  // namespace ganglion
