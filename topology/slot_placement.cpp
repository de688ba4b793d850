#include <ganglion/detail/slot_placement.hpp>

#include <algorithm>

#include <ganglion/random.hpp>

#include "spreading.hpp"

namespace ganglion {

namespace {

double interleave_bits(std::size_t row, std::size_t col) {
  std::size_t address = 0;
  for (std::size_t bit = 0; bit < 16; ++bit) {
    address |= (row >> bit & 1U) << (2 * bit + 1) | (col >> bit & 1U) << (2 * bit);
  }
  return static_cast<double>(address);
}

}  // namespace

std::vector<node_id> allocation_order(const topology& grid, slot_placement rule,
                                      std::uint64_t seed) {
  const extent room = extent_of(grid);
  const randomness random(seed, "allocation");
  const auto rank = [&](node_id pe) -> double {
    const std::size_t row = index_of(pe) / room.cols;
    const std::size_t col = index_of(pe) % room.cols;
    const auto apart = [](std::size_t a, std::size_t b) { return std::max(a, b) - std::min(a, b); };
    const auto from_centre =
        static_cast<double>(apart(row, room.rows / 2) + apart(col, room.cols / 2));
    const double luck = random.fine_uniform({static_cast<std::uint32_t>(pe)});
    switch (rule) {
      case slot_placement::cube_address:
        return interleave_bits(row, col);
      case slot_placement::random:
        return luck;
      case slot_placement::grid_address:
        return 0;
      case slot_placement::grid_centre:
        return from_centre;
      default:
        return from_centre * luck;
    }
  };
  std::vector<node_id> pes = grid.working_pes();
  std::vector<double> ranks(grid.pe_count());
  for (const node_id pe : pes) {
    ranks[index_of(pe)] = rank(pe);
  }
  std::ranges::stable_sort(pes, {}, [&](node_id pe) { return ranks[index_of(pe)]; });
  return pes;
}

std::vector<node_id> place_for_slots(const topology& grid, const unit_graph& graph,
                                     slot_placement rule, std::uint64_t seed) {
  if (rule == slot_placement::spread && !graph.work.empty()) {
    return spread_out(grid, graph, seed);
  }
  std::vector<node_id> pes = allocation_order(grid, rule, seed);
  pes.resize(graph.work.size());
  return pes;
}

std::vector<slot_table::ends> ends_of(std::span<const unit_graph::edge> edges,
                                      std::span<const node_id> owners) {
  std::vector<slot_table::ends> ends;
  ends.reserve(edges.size());
  for (const auto& [source, target] : edges) {
    ends.emplace_back(owners[source], owners[target]);
  }
  return ends;
}

}  // namespace ganglion
