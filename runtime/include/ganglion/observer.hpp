#pragma once

#include <ganglion/network.hpp>
#include <ganglion/topology.hpp>

namespace ganglion {

/// A unit ran a process.
struct fire_event {
  std::uint64_t tick;
  unit_id unit;
  std::uint64_t step;  ///< How often this unit has now fired.

  auto operator<=>(const fire_event&) const = default;
};

/// A packet crossed a link.
struct hop_event {
  std::uint64_t tick;
  node_id from;
  node_id to;
  channel_id channel;
  std::uint64_t bytes;

  auto operator<=>(const hop_event&) const = default;
};

struct progress {
  std::string_view activity;
  std::uint64_t steps_done;
  std::uint64_t steps_planned;
};

/// Watches a run and changes nothing. Nodes record only the events that some observer wants.
///
/// All calls come from the host's thread. Events come tick by tick, in an order that is the same in
/// every run. An exception ends the run.
class observer {
public:
  virtual ~observer() = default;

  virtual bool wants_fires() const { return false; }
  virtual bool wants_hops() const { return false; }

  virtual void on_fire(const fire_event& /*event*/) {}
  virtual void on_hop(const hop_event& /*event*/) {}
  /// A line that the model prints, without its end.
  virtual void on_text(std::string_view /*line*/) {}
  /// Called many times a second, if steps are that short.
  virtual void on_progress(const progress& /*now*/) {}
};

}  // namespace ganglion
