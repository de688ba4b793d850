#pragma once

#include "simulation/command_channel.hpp"

namespace ganglion {

/// The values of a feed for `steps` steps from `first`, of `step_bytes` and `lanes` each.
payload make_feed_train(const feeder& source, std::uint64_t first, std::uint64_t steps,
                        std::size_t step_bytes, std::size_t lanes, command_channel& nodes);

}  // namespace ganglion
