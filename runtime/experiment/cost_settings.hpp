#pragma once

#include <ganglion/costs.hpp>
#include <ganglion/parameters.hpp>
#include <ganglion/setting.hpp>

namespace ganglion {

/// Reads and finishes a `[machine.cost]` table.
costs read_costs(parameters& machine, const setting& table);

}  // namespace ganglion
