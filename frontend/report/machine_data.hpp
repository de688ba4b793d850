#pragma once

// A machine, and what is on it, as the viewer takes them.

#include <ganglion/host.hpp>

#include "output/json.hpp"

namespace ganglion::frontend {

json machine_json(const topology& nodes);
/// Links come in the order of `bill::busiest_link`.
json load_json(const traffic& sent, const topology& nodes);
json net_json(const network& net, const placement& placed);
json paths_json(const slot_routes& slots);

}  // namespace ganglion::frontend
