#pragma once

#include <ganglion/registry.hpp>

namespace ganglion {

void add_builtin_sites(registry& types);
void add_pairs_site(registry& types);
void add_builtin_reductions(registry& types);
void add_builtin_topologies(registry& types);
void add_builtin_controllers(registry& types);
void add_trace_observer(registry& types);
void add_recorder(registry& types);
void add_statistics_observers(registry& types);
void add_timeline_observer(registry& types);

}  // namespace ganglion
