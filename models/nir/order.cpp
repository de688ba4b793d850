// Where a graph's cycles are cut.

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <deque>
#include <numeric>

#include "nir/graph.hpp"

namespace ganglion::nir {

namespace {

/// The fewest edges from an Input.
std::vector<std::size_t> find_depths(std::span<const node> graph) {
  std::vector<std::vector<std::size_t>> targets(graph.size());
  std::vector<std::size_t> depths(graph.size(), SIZE_MAX);
  std::deque<std::size_t> open;
  for (std::size_t index = 0; index < graph.size(); ++index) {
    for (const std::size_t source : graph[index].sources) {
      targets[source].push_back(index);
    }
    if (graph[index].kind == kind::input) {
      depths[open.emplace_back(index)] = 0;
    }
  }
  for (; !open.empty(); open.pop_front()) {
    for (const std::size_t target : targets[open.front()]) {
      if (depths[target] == SIZE_MAX) {
        depths[target] = depths[open.front()] + 1;
        open.push_back(target);
      }
    }
  }
  return depths;
}

class orderer {
public:
  explicit orderer(std::span<const node> graph) : graph_(graph), depths_(find_depths(graph)) {}

  /// Each of `among` comes after its sources there, but that its cycles are cut.
  void place(const std::vector<std::size_t>& among) {
    for (const std::vector<std::size_t>& part : parts_of(among)) {
      const node& first = graph_[part.front()];
      if (part.size() == 1 && std::ranges::count(sources_of(part.front()), part.front()) == 0) {
        order_.push_back(part.front());
      } else {
        cut_and_place(part, first);
      }
    }
  }

  std::vector<std::size_t> take_order() { return std::move(order_); }

private:
  std::vector<std::size_t> sources_of(std::size_t target) const {
    std::vector<std::size_t> sources = graph_[target].sources;
    std::erase_if(sources, [&](std::size_t source) { return cuts_.contains({source, target}); });
    return sources;
  }

  /// Those whose nodes all reach each other, with each after those that it reads.
  std::vector<std::vector<std::size_t>> parts_of(const std::vector<std::size_t>& among) const {
    boost::adjacency_list<> to_sources(among.size());
    for (std::size_t index = 0; index < among.size(); ++index) {
      for (const std::size_t source : sources_of(among[index])) {
        if (const auto found = std::ranges::lower_bound(among, source);
            found != among.end() && *found == source) {
          add_edge(index, found - among.begin(), to_sources);
        }
      }
    }
    std::vector<std::size_t> part_of(among.size());
    std::vector<std::vector<std::size_t>> parts(strong_components(to_sources, part_of.data()));
    for (std::size_t index = 0; index < among.size(); ++index) {
      parts[part_of[index]].push_back(among[index]);
    }
    return parts;
  }

  /// Cuts the edges that leave the neuron which lies furthest from the input, where they stay
  /// within the part.
  void cut_and_place(const std::vector<std::size_t>& part, const node& blamed) {
    std::optional<std::size_t> furthest;
    for (const std::size_t each : part) {
      if (graph_[each].is_neuron() && (!furthest || depths_[each] > depths_[*furthest])) {
        furthest = each;
      }
    }
    if (!furthest) {
      blamed.refuse(
          "it lies on a cycle that has no neuron node, so its value would depend on itself");
    }
    for (const std::size_t each : part) {
      cuts_.emplace(*furthest, each);
    }
    // All the others now come before it, since each has a way to it.
    place(part);
  }

  std::span<const node> graph_;
  std::vector<std::size_t> depths_;
  std::set<std::pair<std::size_t, std::size_t>> cuts_;
  std::vector<std::size_t> order_;
};

}  // namespace

std::vector<std::size_t> find_order(std::span<const node> graph) {
  std::vector<std::size_t> all(graph.size());
  std::iota(all.begin(), all.end(), 0);
  orderer made(graph);
  made.place(all);
  return made.take_order();
}

}  // namespace ganglion::nir
