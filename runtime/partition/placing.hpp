#pragma once

#include <ganglion/machine.hpp>

#include "network/wiring.hpp"
#include "partition/capacity.hpp"

namespace ganglion {

/// Units that edits have removed are on no PE. Throws `input_error` if the machine's own placement
/// does not fit the net. `wirings` has one for each projection.
placement place(const schema& checked, std::span<const wiring::pointer> wirings,
                const machine& hardware, std::uint64_t seed);

/// The PE of each unit that `net` started with, in id order.
std::vector<node_id> list_owners(const placement& places, const network& net);

/// Throws `input_error` if a layer's `node` does not fit the machine.
void require_pinned_nodes(const network& net, const machine& hardware);

/// As the public `measure`.
network_size measure(const schema& checked, const machine& hardware);

}  // namespace ganglion
