#pragma once

#include "network/wired_network.hpp"
#include "partition/slot_plan.hpp"

namespace ganglion {

/// A net and its places on a machine, before or after some edits.
struct revision {
  std::shared_ptr<const wired_network> net;
  std::shared_ptr<const placement> places;
  std::shared_ptr<const slot_plan> slots;  ///< Null without slot routing.
  /// Whether it comes from the unedited net, for a snapshot, and not from the present one.
  bool is_restart = false;

  /// The layers that have other units than in `earlier`, or have them on other PEs.
  std::set<layer_id> layers_moved_since(const revision& earlier) const;
};

// These throw `input_error` if the net is wrong, or does not fit the machine.
revision first_revision(network net, const machine& hardware, const registry& types,
                        std::uint64_t seed);
/// Units stay where they are unless one is added or removed, or a PE overflows. Paths stay as in
/// `slots_in_use`.
revision next_revision(const revision& base, std::span<const edit::any> edits,
                       const machine& hardware, const slot_plan* slots_in_use);

/// What the host has worked out for a revision, so that a worker need not.
struct placement_plan {
  std::vector<std::vector<node_id>> owners;  ///< By layer and member. Empty if no unit has moved.
  std::optional<std::map<path_id, slot_path>> slot_paths;
};

/// `earlier` may be null.
placement_plan plan_of(const revision& now, const revision* earlier);
revision follow_plan(std::shared_ptr<const wired_network> net, placement_plan plan,
                     const topology& nodes, const revision* earlier);

}  // namespace ganglion
