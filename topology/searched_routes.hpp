#pragma once

#include <mutex>

#include "link_table.hpp"

namespace ganglion {

/// Shortest routes for a machine that has no rule for them. Any thread may ask.
class searched_routes {
public:
  /// Among equally short ways that of `usual` is taken, if that is not null. It must outlive this.
  searched_routes(const topology& machine, const topology* usual)
      : wires_(machine), usual_(usual), tables_(machine.node_count()) {}

  hop next_hop(node_id here, node_id target) const;
  const link_table& wires() const { return wires_; }

private:
  /// Each costs a search of the whole machine, so it is made only when its node needs it.
  struct routing_table {
    std::once_flag is_made;
    std::vector<hop> intervals;
  };

  std::vector<hop> find_routes(node_id here) const;

  link_table wires_;
  const topology* usual_;
  mutable std::vector<routing_table> tables_;
};

}  // namespace ganglion
