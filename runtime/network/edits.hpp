#pragma once

#include <ganglion/edit.hpp>

#include "network/schema.hpp"

namespace ganglion {

/// `net` with `edits` made, in order. `types` is the schema of `net`, or of a net made from it.
/// Throws `input_error` for an edit that names something which never was.
network edited(network net, const schema& types, std::span<const edit::any> edits);

/// Puts units' requests in the order of their ids, and numbers the units that they add.
std::vector<edit::any> settle_requests(std::vector<edit_request> requests, const network& net);

}  // namespace ganglion
