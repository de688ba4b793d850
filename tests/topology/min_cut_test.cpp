#include <set>

#include <ganglion/detail/min_cut.hpp>
#include <ganglion/faults.hpp>
#include <ganglion/random.hpp>

#include "helpers/checks.hpp"

namespace ganglion::test::min_cut_test {
namespace {

constexpr std::uint32_t cluster_size = 12;

/// Cliques of shuffled units. `joined` gives the pairs of them that share one edge.
unit_graph clusters(std::uint32_t count, const std::vector<unit_graph::edge>& joined) {
  const auto ids = randomness(5, "clusters").permutation(count * cluster_size, 0);
  unit_graph graph{std::vector<std::uint32_t>(ids.size(), 1)};
  for (std::uint32_t a = 0; a < ids.size(); ++a) {
    for (std::uint32_t b = a - a % cluster_size; b <= a; ++b) {
      graph.edges.push_back({ids[a], ids[b]});
    }
  }
  for (const auto& [source, target] : joined) {
    graph.edges.push_back({ids[source * cluster_size], ids[target * cluster_size + 1]});
  }
  return graph;
}

std::size_t hops_when_placed(const topology& machine, const unit_graph& graph, std::uint64_t seed) {
  const std::vector<node_id> owners = place_by_min_cut(machine, graph, seed);
  std::size_t hops = 0;
  for (const auto& [source, target] : graph.edges) {
    hops += machine.distance(owners[source], owners[target]);
  }
  return hops;
}

TEST_CASE("min-cut finds hidden clusters and puts those that talk side by side") {
  std::vector<unit_graph::edge> chain;
  std::vector<unit_graph::edge> cube;
  for (std::uint32_t index = 0; index < 8; ++index) {
    if (index > 0) {
      chain.push_back({index - 1, index});
    }
    for (const std::uint32_t bit : {1U, 2U, 4U}) {
      cube.push_back({index, index ^ bit});
    }
  }
  for (const std::uint64_t seed : {1, 2, 3}) {
    CHECK(hops_when_placed(*make_ring(8), clusters(8, chain), seed) == 7);
    CHECK(hops_when_placed(*make_grid(2, 4), clusters(8, chain), seed) == 7);
    CHECK(hops_when_placed(*make_hypercube(3), clusters(8, cube), seed) == 24);
    const auto row = make_damaged(make_ring(9), {.pes = {node_id{3}}});
    CHECK(hops_when_placed(*row, clusters(8, chain), seed) == 7);
  }
}

TEST_CASE("min-cut shares out any number of units among any number of PEs") {
  for (const std::size_t pes : {1, 2, 3, 7, 64}) {
    for (const std::uint32_t units : {0, 1, 2, 5, 65, 640}) {
      for (const bool is_chain : {false, true}) {
        INFO(units, " units on ", pes, " PEs");
        unit_graph graph{std::vector<std::uint32_t>(units, 3)};
        for (std::uint32_t unit = 1; is_chain && unit < units; ++unit) {
          graph.edges.push_back({unit - 1, unit});
        }
        const auto owners = place_by_min_cut(*make_ring(pes), graph, 1);
        REQUIRE(owners.size() == units);
        CHECK(owners == place_by_min_cut(*make_ring(pes), graph, 1));
        const std::multiset<node_id> loads(owners.begin(), owners.end());
        CHECK(std::ranges::all_of(owners, [&](node_id pe) {
          return index_of(pe) < pes && loads.count(pe) <= units / pes * 21 / 20 + 2;
        }));
      }
    }
  }
}

}  // namespace
}  // namespace ganglion::test::min_cut_test
