#pragma once

#include "link_table.hpp"

namespace ganglion {

/// Gives each direction of a link a rank, so that routes mostly lead from higher ranks to lower.
/// Where they form no cycle, they always do.
///
/// A packet that goes on to a higher rank moves to the next virtual channel. Each wait for room is
/// then for a later channel, or a lower rank in the same one, so no waits can form a circle. On a
/// ring that is the usual dateline, and it serves any other routes as well.
std::vector<std::uint32_t> rank_links(const topology& machine, const link_table& wires);

}  // namespace ganglion
