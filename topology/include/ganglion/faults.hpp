#pragma once

#include <ganglion/detail/routes.hpp>

namespace ganglion {

struct faults {
  std::vector<link> links;  ///< Their ends may be in either order.
  std::vector<node_id> pes;
};

/// What is left of `whole`. Nodes keep their numbers, and routes are the shortest that remain. If
/// the host's node has failed, the host moves to the first PE that works. A controller that is cut
/// off from every PE counts as failed.
///
/// Throws `input_error` for a link or PE that `whole` lacks, if no PE is left, and, naming the
/// parts, if the rest falls apart.
std::unique_ptr<topology> make_damaged(std::shared_ptr<const topology> whole, const faults& failed);

// Each throws `input_error` unless `machine` has such a part.

void require_link(const topology& machine, link joined);
void require_pe(const topology& machine, node_id pe);

}  // namespace ganglion
