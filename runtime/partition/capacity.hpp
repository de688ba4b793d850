#pragma once

#include <ganglion/machine.hpp>

#include "network/wiring.hpp"

namespace ganglion {

using owner_table = std::vector<std::vector<node_id>>;  ///< By layer and member.

std::vector<std::size_t> count_units_by_pe(const placement& places);

/// What a net's units take of the PEs' capacity.
class unit_loads {
public:
  /// `net` must outlive it. `wirings` are read only if the connections are limited. Throws
  /// `input_error` if one unit alone is too much for a PE.
  unit_loads(const schema& net, std::span<const wiring::pointer> wirings, const pe_capacity& limit);

  /// By the packing that `spill` falls back on.
  std::size_t pes_needed() const;
  /// Throws `input_error`, with `pes_needed`, if the machine has fewer.
  void require_room(const topology& nodes) const;
  /// What the first PE that holds too much has, or nothing if all fit.
  std::optional<std::string> describe_excess(const owner_table& owners,
                                             const topology& nodes) const;
  /// Moves the units that a PE has no room for to those that have most, if it can. Those of a layer
  /// with a node of its own stay.
  void spill(owner_table& owners, const topology& nodes) const;

private:
  struct unit_load {
    std::size_t layer;
    std::uint32_t member;
    std::size_t connections;
  };

  struct pe_load {
    std::size_t units = 0;
    std::size_t connections = 0;
  };

  bool has_room(const pe_load& load, const unit_load& added) const;
  bool is_pinned(const unit_load& unit) const;
  /// Gives those without a place one, the greatest first. Returns false if one is left over.
  bool deal(const std::vector<pe_load>& loads, std::vector<std::size_t>& places) const;
  /// Each goes to the PE with the most room, or else to the one with the least that will do.
  bool try_to_deal(std::vector<pe_load> loads, std::vector<std::size_t>& places,
                   bool packs_tightly) const;

  const schema* net_;
  pe_capacity limit_;
  std::vector<unit_load> units_;  ///< By falling connections, and then by id.
};

}  // namespace ganglion
