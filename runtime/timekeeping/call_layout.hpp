#pragma once

#include "pe/feed_slices.hpp"

namespace ganglion {

/// How many connections of each projection lead from each PE to each other. Those of a unit to
/// itself are left out. It lasts until the next edit.
class connection_census {
public:
  struct entry {
    projection_id projection;
    node_id publisher;
    std::uint64_t connections;
  };

  explicit connection_census(const partitioned_model& model);

  const std::vector<entry>& into(node_id pe) const { return entries_[index_of(pe)]; }

private:
  void count(const partitioned_model& model, projection_id id, node_id pe);

  std::vector<std::vector<entry>> entries_;
  std::vector<std::uint64_t> tally_;  ///< By publisher: 1 more than its connections, if it is one.
  std::vector<node_id> publishers_;
};

/// One PE's part in a program.
struct pe_layout {
  /// An output of a PE, this one too, from which it has a connection.
  using source = std::pair<channel_id, node_id>;

  struct turn {
    std::uint32_t phase;
    /// Whether its units have no guard and no choice, so that its work is the same each time.
    bool is_predictable = true;
    std::vector<std::uint64_t> connections_read;  ///< From each source.
  };

  std::vector<turn> turns;
  std::vector<source> sources;         ///< Rising.
  std::vector<std::uint32_t> awaited;  ///< By phase: its packets from sources and reductions.
  std::uint32_t feeds = 0;

  std::optional<std::size_t> find_source(channel_id channel, node_id publisher) const;
};

/// What follows for the timekeeper from a program and the places of the units.
struct call_layout {
  call_layout(const partitioned_model& model, const program& script,
              const connection_census& census, feed_slicer& feeds);

  std::vector<pe_layout> pes;    ///< By node.
  std::vector<node_id> workers;  ///< The PEs that have a turn.
  std::size_t watched = 0;       ///< Results of reductions, in each step.
  bool has_reductions = false;
};

/// The PEs that hold a unit, rising.
std::vector<node_id> list_holders(const partitioned_model& model);

}  // namespace ganglion
