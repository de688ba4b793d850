#pragma once

#include <optional>

#include <ganglion/detail/slot_table.hpp>

#include "link_table.hpp"

namespace ganglion {

/// Knows in which slots each PE sends and receives, and finds paths through the rest.
///
/// Like Tomboulian it floods trial paths from the source. But it floods all start slots at once: a
/// set of slots is a row of bits, and a hop is a mask and a shift.
class path_finder {
public:
  explicit path_finder(const topology& machine);

  void take_slots(const slot_path& path);
  /// The earliest of the shortest free paths that end within `quantum`, or else the one that ends
  /// first.
  slot_path find(node_id source, node_id target, std::size_t quantum);

private:
  using word = std::uint64_t;

  /// The slots in which a packet can leave a node, after as many hops as its wave has made.
  struct trial {
    node_id node;
    std::size_t first_word;
  };

  struct node_state {
    std::vector<word> sending;
    std::vector<word> receiving;
    std::size_t load = 0;
    // Scratch of the present search.
    std::uint64_t search = 0;
    std::uint32_t hops_to_target = 0;
    std::uint64_t wave = 0;
    std::size_t first_word = 0;
  };

  struct arrival {
    std::size_t hops;
    std::size_t end;
  };

  node_state& state_of(node_id node) { return nodes_[index_of(node)]; }
  /// Returns the hops from `source`.
  std::size_t measure_from_target(node_id source, node_id target);
  arrival flood(node_id source, node_id target, std::size_t hops_max, std::size_t quantum);
  void hop(trial from, node_id to);
  std::optional<std::size_t> first_slot(std::size_t first_word) const;
  slot_path trace_back(node_id target, arrival reached);

  link_table wires_;
  std::vector<node_state> nodes_;
  std::uint64_t searches_ = 0;
  std::uint64_t waves_made_ = 0;
  std::size_t words_ = 0;  ///< In each set of the present search.
  std::vector<std::vector<trial>> waves_;
  std::vector<word> sets_;
};

}  // namespace ganglion
