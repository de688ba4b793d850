#pragma once

#include <ganglion/registry.hpp>

namespace ganglion {

/// Tests a unit type or an actor type for all that the runtime promises of it. Returns a line for
/// each way in which it fails, with the likely cause: so none for a sound type. Throws
/// `input_error` if it cannot be built at all.
///
/// A layer of the type is fed seeded values at every input, densely and sparsely. It runs in each
/// mode, alone and in batches, and must give the same bits on one PE, on many, at the unit grain,
/// on each instruction set of this processor, on a worker, and across a save and a restore.
std::vector<std::string> check_type(const registry& types, const std::string& name,
                                    const setting& keys = {});

}  // namespace ganglion
