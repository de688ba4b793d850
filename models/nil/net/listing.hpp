#pragma once

#include <ganglion/findings.hpp>

#include "nil/net/live_nodes.hpp"

namespace ganglion::nil {

// A net in words.

/// A link statement for each node, after its number, with its present weights.
std::vector<std::string> list_nodes(live_nodes& net);

/// A line for the node, and one for each of its vectors.
std::vector<std::string> describe_status(live_nodes& net, std::uint32_t node);

/// What the guards lack, from the nodes that write `awaited` back to where their inputs start.
std::vector<std::string> explain_waiting(live_nodes& net, link_id awaited);

/// A row for each weight of each node.
named_table tabulate_weights(live_nodes& net);

/// False if no chain of firings from the present state can write the link.
bool may_be_sent(live_nodes& net, link_id awaited);

}  // namespace ganglion::nil
