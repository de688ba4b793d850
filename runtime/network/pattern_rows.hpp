#pragma once

// What each pattern means. Sources and targets are positions in the projection's slices.

#include <ganglion/detail/selection.hpp>

#include "network/schema.hpp"

namespace ganglion {

/// Whether a pattern follows from a rule alone, with no list and no chance.
bool is_regular(const pattern::any& pattern);
/// Whether the pattern joins every source to every target, save perhaps each to itself.
bool joins_all_pairs(const network& net, projection_id id);
std::size_t listed_weight_count(const pattern::any& pattern, const projection_schema& shape);
/// The mean number of connections that a projection makes, before any edit.
double expected_connections(const schema& net, projection_id id);
/// Why the pattern does not fit `shape`, or nothing if it does.
std::string find_fault(const schema& net, projection_id id, const projection_schema& shape);

struct connection {
  std::uint32_t source;
  std::uint32_t position;  ///< Of the source, in its slice.
  std::uint32_t rank;      ///< Tells it from its target's others, whatever edits may come.
};

/// Lists any one target's connections, as a function of the seed.
class pattern_rows {
public:
  /// A mirror counts as complete.
  pattern_rows(pattern::any pattern, const projection_schema& shape, randomness random);

  bool is_complete() const { return std::holds_alternative<pattern::complete>(pattern_); }
  /// Null for another pattern.
  const pattern::convolution* convolution() const {
    return std::get_if<pattern::convolution>(&pattern_);
  }
  /// Replaces `row`, in connection order. Each `source` is still a position.
  void list(std::uint32_t target, std::vector<connection>& row) const;
  /// Where a connection's weight lies among listed ones.
  std::size_t weight_index(std::uint32_t target, const connection& one) const;

private:
  void list_neighbours(std::uint32_t target, pattern::neighbourhood square,
                       std::vector<connection>& row) const;
  void draw_fan_in(std::uint32_t target, std::size_t count, std::vector<connection>& row) const;
  void draw_by_chance(std::uint32_t target, double probability, std::vector<connection>& row) const;
  /// Shares a total out among targets by binomial halving.
  void deal(std::uint64_t count, index_range targets);
  void draw_with_replacement(std::uint32_t target, std::vector<connection>& row) const;
  void index_edges(const std::vector<pattern::edge>& edges);

  pattern::any pattern_;
  slice sources_;
  slice targets_;
  randomness random_;
  std::vector<std::uint32_t> fan_ins_;  ///< Of a total.
  std::vector<std::size_t> edge_starts_;
  std::vector<std::size_t> edges_by_target_;
};

}  // namespace ganglion
