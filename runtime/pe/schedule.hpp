#pragma once

#include "partition/partitioned_model.hpp"
#include "protocol/packet.hpp"

namespace ganglion {

/// Says which units have a turn in a tick. It is a function of the seed alone, so each PE works it
/// out by itself, and also knows which of the others will post.
///
/// Where units may run ahead, a phase is a window of `window_ticks` ticks, in which each unit falls
/// due for one turn. A unit that is due takes it in a tick drawn evenly from those that are left.
/// Any other takes a turn with probability 1 / `window_ticks`, if the bound and the end of the run
/// leave room. So its lead is a random walk.
class schedule {
public:
  schedule(const partitioned_model& model, node_id pe);

  /// Forgets the leads of the layers that are built anew.
  void release();

  /// Moves to a tick. The functions below then speak of it.
  void open(const host_command::run& commanded, const tick_cursor& at);

  /// Whether any unit of `layer`, which must be in the phase, may have a turn on any PE.
  bool includes(layer_id layer) const { return !sole_ || sole_->unit.layer == layer; }
  /// How many of `publishers` post for a layer that the tick includes.
  std::size_t posters_among(std::span<const node_id> publishers) const;
  bool posts(node_id pe) const { return !sole_ || sole_->pe == pe; }
  /// The units with a turn, in this PE's population of a layer that the tick includes.
  const selection& units(layer_id layer) const { return populations_[index_of(layer)].units; }
  /// In a window: how far this PE's units are ahead of what is due at its end.
  const turn_mark& leads() const { return leads_; }

  /// Gathers and assigns the leads, which last from one command to the next.
  void answer(const query::any& question, query_answer& result);

private:
  struct sole_unit {
    unit_ref unit;
    node_id pe;
  };
  struct population_turns {
    selection units;
    counters ahead;  ///< At the start of the window.
    std::vector<std::int64_t> lead;
    std::vector<std::uint16_t> luck;  ///< A digit for each tick of the window.
  };

  void pick_sole_unit(const program& script, const tick_cursor& at);
  void pick_in_window(layer_id layer, const tick_cursor& at, std::int64_t lead_max);

  const partitioned_model* model_;
  node_id pe_;
  std::optional<sole_unit> sole_;
  std::vector<population_turns> populations_;  ///< By layer.
  std::vector<std::uint32_t> order_;
  std::tuple<std::uint64_t, std::size_t, std::size_t> order_is_for_{};
  turn_mark leads_{};
};

}  // namespace ganglion
