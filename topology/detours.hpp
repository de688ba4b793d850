#pragma once

#include <algorithm>
#include <optional>

#include "link_table.hpp"

namespace ganglion {

/// Keeps to a machine's usual routes where its faults leave them as short as they were. That spares
/// all but the nodes near a fault a search of the whole machine.
class detours {
public:
  /// More faults than this take longer to look out for than the searches do.
  static constexpr std::size_t landmarks_max = 64;

  /// Both machines must outlive it. A route that meets a fault must pass one of the `landmarks`.
  detours(const topology& whole, const link_table& working, std::span<const node_id> landmarks);

  /// Empty unless it can tell that the usual first link starts a shortest path.
  std::optional<hop> usual_hop(node_id here, node_id target) const;

private:
  bool works(node_id from, node_id to) const {
    return std::ranges::binary_search(working_->neighbours(from), to);
  }
  bool has_path_as_short(node_id here, node_id target) const;

  const topology* whole_;
  const link_table* working_;
  std::vector<std::vector<std::uint32_t>>
      distances_;  ///< In the whole machine, by landmark and node.
};

}  // namespace ganglion
