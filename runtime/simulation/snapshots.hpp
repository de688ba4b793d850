#pragma once

#include "simulation/deployment.hpp"

namespace ganglion {

/// All of a snapshot but its edits.
/// With a `spool`, the large fields that workers hold go to files in that folder.
snapshot save_state(deployment& net, const std::optional<std::filesystem::path>& spool);
/// Requires that the net has had the snapshot's edits. Throws `input_error` if it does not fit.
void restore_state(deployment& net, const snapshot& saved);

/// `fresh`, at the step of `earlier` and with its values. See `session::take_over`.
snapshot graft(const snapshot& earlier, snapshot fresh,
               const std::function<bool(layer_id, std::string_view)>& is_new);

}  // namespace ganglion
