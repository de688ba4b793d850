#pragma once

#include <ganglion/registry.hpp>

namespace ganglion::nir {

/// The most steps that a Delay holds a value.
constexpr std::int64_t delay_max = 4096;

/// Each type has the output `y`, and counts in `sent` the steps in which that was not 0. All but
/// the input have the site `in`, to which they add their `bias`.
void add_units(registry& types);

}  // namespace ganglion::nir
