#pragma once

#include "fabric/router.hpp"

namespace ganglion {

/// One node's part in keeping the free clock's bound. It passes the fewest steps that any unit
/// below it has had up the control tree, whenever that rises. The root sends the result back to
/// all. Nobody waits for anything here: a PE whose news is old merely has less room to run ahead.
class running_minimum {
public:
  running_minimum(const partitioned_model& model, node_id here) : model_(&model), here_(here) {}

  /// Takes the command, which a child's word may have overtaken.
  void start(std::uint64_t serial, bool is_bounded, bool has_units);
  /// Takes word from a child, or from this node's own processor.
  void hear(node_id from, const content::progress& word);
  /// A child that has sent its reply to a command holds nobody back any more. Its last events are
  /// taken from that reply, or later ones would pass them.
  void hear_done(node_id child, std::uint64_t serial, reply& last);
  /// Sends on what is new, if the way is clear. At the root, returns the least step that all must
  /// hear.
  std::optional<packet> pass_on(router& links);
  /// Ends the command, and adds the events that are left to its reply.
  void finish(std::uint64_t serial, reply& result);

private:
  struct standing {
    std::uint64_t steps = UINT64_MAX;
    std::uint64_t tick = UINT64_MAX;
  };

  void turn_to(std::uint64_t serial);

  const partitioned_model* model_;
  node_id here_;
  std::optional<std::uint64_t> serial_;
  bool is_started_ = false;
  bool is_bounded_ = false;
  bool has_news_ = false;
  std::map<node_id, standing> parts_;
  std::optional<std::uint64_t> steps_sent_;
  std::uint64_t latest_tick_ = 0;
  reply unsent_;
};

}  // namespace ganglion
