#pragma once

#include "partition/partitioned_model.hpp"
#include "protocol/packet.hpp"

namespace ganglion {

/// A reduction of which some parts have reached a node.
struct pending_reduction {
  std::uint64_t tick = 0;
  content::partial total{};
  std::size_t parts_missing = 0;
};

// NOLINTNEXTLINE(bugprone-exception-escape): moving a packet cannot throw
struct combined_parts {
  packet result;  ///< For the node's parent, or from the root for the readers.
  channel_id reduction;
  bool is_for_host;  ///< As well.
};

/// How many parts of a reduction meet at a node.
std::size_t parts_of(const partitioned_model& model, node_id here, channel_id reduction);

/// Adds a `content::partial` to those that are `pending` at a node. The last part gives a result.
std::optional<combined_parts> combine_part(const partitioned_model& model, node_id here,
                                           std::vector<pending_reduction>& pending, packet item);

}  // namespace ganglion
