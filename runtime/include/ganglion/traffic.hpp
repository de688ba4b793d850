#pragma once

#include <ganglion/detail/cost_model.hpp>

namespace ganglion {

/// The packets of the steps. Set-up, control and scoring are not traffic.
struct traffic {
  std::uint64_t packets = 0;  ///< A multicast is one packet.
  std::uint64_t hops = 0;
  std::uint64_t bytes = 0;          ///< Summed over the hops.
  std::vector<link_traffic> links;  ///< Those that were used, in order.
  /// Each packet once for each target, as its sender and as the targets counted. They differ only
  /// under the free clock, where a newer packet may take the place of an older on the way.
  std::uint64_t addressed = 0;
  std::uint64_t delivered = 0;
  std::optional<bill> cost;  ///< If the machine has costs.
};

}  // namespace ganglion
