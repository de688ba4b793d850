#pragma once

#include <ganglion/registry.hpp>

namespace ganglion::nil {

/// Adds the unit type "nil", which a `[[layer]]` makes from a function.
void add_layer_unit(registry& types);

}  // namespace ganglion::nil
