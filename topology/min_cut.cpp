#include <ganglion/detail/min_cut.hpp>

#include <metis.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <numeric>
#include <utility>

#include <ganglion/detail/routes.hpp>
#include <ganglion/error.hpp>
#include <ganglion/random.hpp>

#include "seating.hpp"
#include "weighted_graph.hpp"

namespace ganglion {

namespace {

/// Gives side 0 about `share` of the weight. Requires two vertices.
std::vector<idx_t> bisect(weighted_graph& graph, real_t share, std::uint64_t seed) {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = static_cast<idx_t>(scramble(seed) >> 33U);
  options[METIS_OPTION_NCUTS] = graph.neighbours.size() < 100'000 ? 4 : 1;
  options[METIS_OPTION_UFACTOR] = 10;  // A side may be 1% too heavy.
  auto vertices = static_cast<idx_t>(graph.size());
  idx_t constraints = 1;
  idx_t parts = 2;
  idx_t cut = 0;
  std::array shares{share, 1 - share};
  std::vector<idx_t> sides(graph.size());

  // METIS draws from one generator for the whole process, and borrows SIGTERM for its own errors.
  static std::mutex in_use;
  const std::scoped_lock only_caller(in_use);
  // One that comes meanwhile waits until its own handler is back.
  sigset_t terminate;
  sigset_t blocked_before;
  sigemptyset(&terminate);
  sigaddset(&terminate, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &terminate, &blocked_before);
  struct sigaction on_terminate {};
  sigaction(SIGTERM, nullptr, &on_terminate);
  const int status = METIS_PartGraphRecursive(
      &vertices, &constraints, graph.starts.data(), graph.neighbours.data(),
      graph.vertex_weights.data(), nullptr, graph.edge_weights.data(), &parts, shares.data(),
      nullptr, options.data(), &cut, sides.data());
  sigaction(SIGTERM, &on_terminate, nullptr);
  pthread_sigmask(SIG_SETMASK, &blocked_before, nullptr);
  if (status != METIS_OK) {
    throw run_error(status == METIS_ERROR_MEMORY ? "METIS ran out of memory"
                                                 : "METIS could not cut the net");
  }
  return sides;
}

/// Some of the units, and the edges among them.
struct graph_piece {
  weighted_graph graph;
  std::vector<std::uint32_t> units;

  graph_piece on_side(const std::vector<idx_t>& sides, idx_t side) const {
    graph_piece half;
    std::vector<std::int32_t> places(units.size());
    for (std::size_t vertex = 0; vertex < units.size(); ++vertex) {
      if (sides[vertex] == side) {
        places[vertex] = static_cast<std::int32_t>(half.units.size());
        half.units.push_back(units[vertex]);
        half.graph.vertex_weights.push_back(graph.vertex_weights[vertex]);
      }
    }
    for (std::size_t vertex = 0; vertex < units.size(); ++vertex) {
      if (sides[vertex] == side) {
        graph.for_each_edge(vertex, [&](std::uint32_t other, std::int32_t weight) {
          if (sides[other] == side) {
            half.graph.neighbours.push_back(places[other]);
            half.graph.edge_weights.push_back(weight);
          }
        });
        half.graph.starts.push_back(static_cast<std::int32_t>(half.graph.neighbours.size()));
      }
    }
    return half;
  }
};

// METIS's own recursion fails on one part, and on a side with fewer vertices than parts.
void cut_into_parts(graph_piece piece, std::size_t first_part, std::size_t parts,
                    std::uint64_t seed, std::vector<std::uint32_t>& part_of) {
  if (parts == 1 || piece.units.size() <= parts) {
    for (std::size_t rank = 0; rank < piece.units.size(); ++rank) {
      part_of[piece.units[rank]] = static_cast<std::uint32_t>(first_part + rank % parts);
    }
    return;
  }
  const std::size_t half = parts / 2;
  const auto sides =
      bisect(piece.graph, static_cast<real_t>(half) / static_cast<real_t>(parts), seed);
  graph_piece second = piece.on_side(sides, 1);
  piece = piece.on_side(sides, 0);
  cut_into_parts(std::move(piece), first_part, half, seed, part_of);
  cut_into_parts(std::move(second), first_part + half, parts - half, seed, part_of);
}

/// In proportion to `work`, and small enough for their sum to fit in 32 bits.
std::vector<std::int32_t> as_vertex_weights(const std::vector<std::uint32_t>& work) {
  const std::uint64_t divisor =
      std::accumulate(work.begin(), work.end(), std::uint64_t{0}) / (1U << 28U) + 1;
  std::vector<std::int32_t> weights;
  weights.reserve(work.size());
  for (const std::uint32_t amount : work) {
    weights.push_back(static_cast<std::int32_t>(std::max<std::uint64_t>(amount / divisor, 1)));
  }
  return weights;
}

}  // namespace

std::vector<node_id> place_by_min_cut(const topology& machine, unit_graph graph,
                                      std::uint64_t seed) {
  const std::size_t parts = std::min(machine.working_pes().size(), graph.work.size());
  if (parts == 0) {
    return {};
  }
  graph_piece all{weighted_graph::of(as_vertex_weights(graph.work), graph.edges),
                  std::vector<std::uint32_t>(graph.work.size())};
  std::iota(all.units.begin(), all.units.end(), 0U);
  std::vector<std::uint32_t> part_of(graph.work.size());
  cut_into_parts(std::move(all), 0, parts, seed, part_of);

  for (unit_graph::edge& edge : graph.edges) {
    edge = {part_of[edge.source], part_of[edge.target]};
  }
  const std::vector<node_id> seats =
      seat_parts(machine, weighted_graph::of(std::vector<std::int32_t>(parts), graph.edges));
  std::vector<node_id> owners;
  owners.reserve(part_of.size());
  for (const std::uint32_t part : part_of) {
    owners.push_back(seats[part]);
  }
  return owners;
}

std::uint64_t estimate_traffic(const topology& machine, const unit_graph& graph,
                               std::span<const node_id> owners) {
  std::vector<std::tuple<node_id, node_id, std::uint32_t>> values;
  for (const auto& [source, target] : graph.edges) {
    if (owners[source] != owners[target]) {
      values.emplace_back(owners[source], owners[target], source);
    }
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  std::uint64_t total = 0;
  std::pair<node_id, node_id> packet{};
  std::size_t hops = 0;
  for (const auto& [sender, receiver, unit] : values) {
    if (std::exchange(packet, {sender, receiver}) != std::pair(sender, receiver)) {
      hops = machine.distance(sender, receiver);
      total += hops * packet_header_bytes;
    }
    total += hops * sizeof(float);
  }
  return total;
}

}  // namespace ganglion
