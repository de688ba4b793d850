#pragma once

#include <ganglion/machine.hpp>

namespace ganglion {

/// Reads `cost`, `units_per_pe` and `connections_per_pe` from the keys of `[machine]`, since a
/// preset may give all three. PEs and links are looked for in `whole`, which is the machine before
/// its faults, or null if its size is not yet known.
void read_costs_and_capacity(parameters& keys, machine& hardware, const topology* whole);

}  // namespace ganglion
