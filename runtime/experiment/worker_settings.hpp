#pragma once

#include <ganglion/machine.hpp>

namespace ganglion {

/// Reads `workers` and `tls` from a `[machine]` table.
void read_workers(parameters& keys, machine& hardware);

}  // namespace ganglion
