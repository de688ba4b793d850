#pragma once

#include <ganglion/observer.hpp>

namespace ganglion {

std::unique_ptr<observer> make_observer(parameters& keys, const registry& types);

const std::vector<setting>& list_observer_tables(const setting& tables);

/// Throws `input_error` if one does not fit the run, or if its `file` is an input of `experiment`
/// or another's too.
void check_observer_tables(const setting& tables, setting experiment, const network& net,
                           const topology& nodes, const registry& types);

}  // namespace ganglion
