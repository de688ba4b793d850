#pragma once

#include <array>
#include <string_view>

#include <ganglion/detail/workload.hpp>

namespace ganglion {

/// Among the working PEs. Controllers copy and combine wherever the routes pass through them.
enum class collective {
  broadcast,            ///< One packet from the first PE, copied along a tree.
  multinode_broadcast,  ///< A broadcast from each PE.
  total_exchange,       ///< A packet of its own for each ordered pair of PEs.
  reduction,            ///< A packet from each PE, combined along a tree to the first.
};

constexpr std::array<std::string_view, 4> collective_names{"broadcast", "multinode-broadcast",
                                                           "total-exchange", "reduction"};

constexpr double collective_hops_max = 150'000'000;

/// Each packet has `bytes` in all. Throws `input_error` past `collective_hops_max`, or if modelling
/// it would not fit in memory.
workload workload_of(collective pattern, const topology& machine, std::uint64_t bytes);

/// The order in which `sender` serves `receivers`, which rise, in a total exchange. It starts with
/// those after it, so that not all senders go for the same PE at once.
std::vector<node_id> in_exchange_order(node_id sender, std::span<const node_id> receivers);

}  // namespace ganglion
