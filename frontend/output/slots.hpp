#pragma once

#include <ganglion/slots.hpp>

#include "output/fact.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

/// With every unit's PE and every path.
json slots_json(const slot_routes& slots);
fact describe(const slot_routes& slots);

}  // namespace ganglion::frontend
