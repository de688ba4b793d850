#pragma once

#include "nil/net/live_nodes.hpp"

namespace ganglion::nil {

// `save` and `load`. The file is a checkpoint that holds the net, and nothing of the manipulation
// part. Each throws `fault`.

std::optional<std::string> save_net(live_nodes& nodes, const program& whole,
                                    const std::filesystem::path& file);

/// Also takes the net of a `--checkpoint`. The network part must be the same.
void load_net(live_nodes& nodes, const program& whole, const std::filesystem::path& file);

/// What both kinds of file hold of the nodes.
void remember_net(memo& notes, live_nodes& nodes, const program& whole);

}  // namespace ganglion::nil
