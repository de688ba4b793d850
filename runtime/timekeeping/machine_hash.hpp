#pragma once

#include <ganglion/machine.hpp>

#include "partition/partitioned_model.hpp"

namespace ganglion {

/// Of all that the simulated clock's result depends on: links, prices, routing and the places of
/// the units. Checkpoints hold it.
std::uint64_t hash_machine(const partitioned_model& model, const machine& hardware);

}  // namespace ganglion
