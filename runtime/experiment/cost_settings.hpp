#pragma once

#include <ganglion/machine.hpp>

namespace ganglion {

/// Reads `cost`, `units_per_pe` and `connections_per_pe` from the keys of `[machine]`, since a
/// preset may give all three. PEs and links are looked for in `hardware.nodes`, unless that is a
/// stand-in.
void read_costs_and_capacity(parameters& keys, machine& hardware, bool is_stand_in);

}  // namespace ganglion
