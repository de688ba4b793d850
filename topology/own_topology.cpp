#include <ganglion/own_topology.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

#include "searched_routes.hpp"

namespace ganglion {

namespace {

[[noreturn]] void refuse_machine(std::string_view name, const std::string& why) {
  throw input_error(fmt::format("the topology {} is ill-formed: {}", excerpt(name), why));
}

void require_fit(std::string_view name, std::size_t pes, std::size_t nodes) {
  if (pes < 1 || pes > pes_max || nodes < pes || nodes > 2 * pes_max) {
    refuse_machine(name, fmt::format("it may have 1 to {} PEs, and as many controllers",
                                     with_commas(pes_max)));
  }
}

void require_joined(const topology& machine, const link_table::search& found) {
  const auto lost = std::ranges::find(found.depths, link_table::unreached);
  if (lost != found.depths.end()) {
    refuse_machine(machine.name(),
                   fmt::format("no links lead from node {} to node {}",
                               index_of(found.order.front()), lost - found.depths.begin()));
  }
}

class linked final : public topology {
public:
  linked(std::string name, std::size_t pes, std::vector<std::vector<node_id>> neighbours)
      : name_(std::move(name)), pes_(pes), neighbours_(std::move(neighbours)) {
    require_joined(*this, link_table(*this).search_from(node_id{0}));
    routes_.emplace(*this, nullptr);
  }

  std::string name() const override { return name_; }
  std::size_t pe_count() const override { return pes_; }
  std::size_t node_count() const override { return neighbours_.size(); }
  std::vector<node_id> neighbours(node_id node) const override {
    return neighbours_[index_of(node)];
  }
  hop next_hop(node_id here, node_id target) const override {
    return routes_->next_hop(here, target);
  }

private:
  std::string name_;
  std::size_t pes_;
  std::vector<std::vector<node_id>> neighbours_;
  std::optional<searched_routes> routes_;
};

void require_two_way_links(const topology& machine, node_id here) {
  const std::vector<node_id> around = machine.neighbours(here);
  const auto is_wrong = [&](node_id other) {
    return other == here || index_of(other) >= machine.node_count() ||
           std::ranges::count(machine.neighbours(other), here) == 0;
  };
  if (std::ranges::adjacent_find(around, std::greater_equal()) != around.end() ||
      std::ranges::any_of(around, is_wrong)) {
    refuse_machine(machine.name(),
                   fmt::format("the neighbours of node {} must be other nodes, in rising order, "
                               "that each have it as a neighbour too",
                               index_of(here)));
  }
}

void require_shortest_routes(const topology& machine, const link_table& wires, node_id target) {
  const link_table::search found = wires.search_from(target);
  require_joined(machine, found);
  const node_id after = id_at<node_id>(index_of(target) + 1);
  for (const node_id here : std::span(found.order).subspan(1)) {
    const hop way = machine.next_hop(here, target);
    const auto refuse = [&](std::string_view why) {
      refuse_machine(machine.name(),
                     fmt::format("next_hop({}, {}) {}", index_of(here), index_of(target), why));
    };
    if (!std::ranges::binary_search(wires.neighbours(here), way.next) ||
        found.depths[index_of(way.next)] + 1 != found.depths[index_of(here)]) {
      refuse("is no neighbour on a shortest path");
    }
    const bool goes_on = way.end > after && index_of(after) < machine.node_count();
    if (way.end <= target ||
        (goes_on && (here == after || machine.next_hop(here, after).next != way.next))) {
      refuse("has a wrong end; target + 1 is always right");
    }
  }
}

}  // namespace

std::unique_ptr<topology> make_linked(
    std::string name, std::size_t pes,
    const std::vector<std::pair<std::size_t, std::size_t>>& links) {
  std::size_t nodes = pes;
  for (const auto& ends : links) {
    nodes = std::max(nodes, std::min(std::max(ends.first, ends.second), 2 * pes_max) + 1);
  }
  require_fit(name, pes, nodes);
  std::vector<std::vector<node_id>> neighbours(nodes);
  for (const auto& [one, other] : links) {
    if (one != other) {
      neighbours[one].push_back(id_at<node_id>(other));
      neighbours[other].push_back(id_at<node_id>(one));
    }
  }
  for (std::vector<node_id>& around : neighbours) {
    std::ranges::sort(around);
    around.erase(std::unique(around.begin(), around.end()), around.end());
  }
  return std::make_unique<linked>(std::move(name), pes, std::move(neighbours));
}

void require_sound(const topology& machine) {
  require_fit(machine.name(), machine.pe_count(), machine.node_count());
  const std::vector<node_id> nodes = machine.working_nodes();
  for (const node_id node : nodes) {
    require_two_way_links(machine, node);
  }
  const link_table wires(machine);
  for (const node_id node : nodes) {
    require_shortest_routes(machine, wires, node);
  }
}

}  // namespace ganglion
