#pragma once

#include <ganglion/edit.hpp>

#include "network/wiring.hpp"

namespace ganglion {

/// How many ids its units have taken, with those of removed ones. It is also the next id.
std::size_t id_count(const network& net);

/// The net of `types`, whose projections have these `wirings`, with `edits` made in order. Throws
/// `input_error` for an edit that names something which never was.
network edited(const schema& types, std::span<const wiring::pointer> wirings,
               std::span<const edit::any> edits);

/// Puts units' requests in the order of their ids, and numbers the units that they add.
std::vector<edit::any> settle_requests(std::vector<edit_request> requests, const network& net);

}  // namespace ganglion
