#pragma once

#include <ganglion/detail/slot_table.hpp>
#include <ganglion/machine.hpp>

namespace ganglion {

constexpr double slot_connections_max = 2'000'000;

struct unit_path {
  unit_id source;
  unit_id target;
  slot_path path;

  bool operator==(const unit_path&) const = default;
};

/// A net under slot routing. Each pair of distinct units that are connected has one path. A mirror
/// has none of its own: it uses those of its original, backward.
struct slot_routes {
  std::size_t time_quantum = 0;
  std::vector<node_id> placement;  ///< By unit id. A unit that was removed is `nowhere`.
  std::vector<unit_path> paths;    ///< By source, and then by target.
  std::size_t pes = 0;

  std::size_t hops() const;
  /// The share of all PEs' slots in which they send.
  double use() const;
};

/// What a run would use. Requires `hardware.slots`, and throws what `host` would.
slot_routes route_in_slots(const network& net, const machine& hardware, const registry& types,
                           std::uint64_t seed);

}  // namespace ganglion
