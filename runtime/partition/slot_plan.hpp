#pragma once

#include <ganglion/slots.hpp>

#include "network/wiring.hpp"

namespace ganglion {

/// Throws `input_error`, with the size that it needs, unless `net` can have a PE for each unit and
/// its connections a path each.
void require_room_for_slots(const schema& net, const topology& grid);

/// Throws `input_error` if two units share a PE. `pes` is by unit id.
void require_a_pe_each(std::span<const node_id> pes);

/// Where a net's units and paths lie under slot routing.
class slot_plan {
public:
  /// A time quantum carries one output of each unit, in one direction.
  struct pass {
    std::uint32_t number;
    bool is_backward;
  };

  /// What `earlier` has for the same units and connections is kept. It may be null.
  slot_plan(const schema& net, std::span<const wiring::pointer> wirings, const machine& hardware,
            std::uint64_t seed, const slot_plan* earlier);

  /// For a worker, which takes the host's table and needs no `owners` or `routes`.
  slot_plan(const schema& net, slot_table table) : table_(std::move(table)) { find_passes(net); }

  const slot_table& table() const { return table_; }
  /// By layer and member.
  std::vector<std::vector<node_id>> owners(const schema& net) const;
  slot_routes routes() const;

  /// A channel that only mirrors read travels backward.
  pass pass_of(channel_id channel) const { return passes_[index_of(channel)]; }
  path_id path_for(channel_id channel, node_id sender, node_id receiver) const;

private:
  void find_passes(const schema& net);
  std::vector<unit_graph::edge> list_connections(const schema& net,
                                                 std::span<const wiring::pointer> wirings) const;
  void place_anew(const std::vector<unit_id>& units, std::vector<unit_graph::edge> edges,
                  const machine& hardware, std::uint64_t seed);
  void place_like(const std::vector<node_id>& given, const std::vector<unit_id>& units,
                  const machine& hardware, std::uint64_t seed);

  std::vector<pass> passes_;  ///< By channel.
  std::vector<node_id> pes_;  ///< By unit id.
  slot_table table_;
};

}  // namespace ganglion
