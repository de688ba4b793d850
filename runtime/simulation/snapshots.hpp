#pragma once

#include "simulation/deployment.hpp"

namespace ganglion {

/// All of a snapshot but its edits.
snapshot save_state(deployment& net);
/// Requires that the net has had the snapshot's edits. Throws `input_error` if it does not fit.
void restore_state(deployment& net, const snapshot& saved);

}  // namespace ganglion
