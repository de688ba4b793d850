#include "partition/placing.hpp"

#include <fmt/format.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/min_cut.hpp>

namespace ganglion {

namespace {

/// A placement that is given knows the original members. Those that edits add are dealt out.
owner_table extend(const placement& given, const network& net, const topology& nodes) {
  bool fits = given.pe_count() == nodes.pe_count() && given.layer_count() == net.layers().size();
  const std::vector<node_id> pes = nodes.working_pes();
  owner_table owners;
  for (std::size_t index = 0; fits && index < net.layers().size(); ++index) {
    const layer& placed = net.layers()[index];
    fits = given.layer_size(index) == placed.original_size();
    auto& row = owners.emplace_back(placed.size, nowhere);
    for (const std::uint32_t member : fits ? placed.members() : std::vector<std::uint32_t>()) {
      row[member] =
          member < placed.original_size() ? given.owner(index, member) : pes[member % pes.size()];
      fits &= row[member] != nowhere;
    }
  }
  if (!fits) {
    throw input_error("placement: it was made for another machine, or for other layers");
  }
  return owners;
}

/// The layer that a projection reads, if what it sends depends on where the units are.
std::optional<layer_id> placeable_source(const schema& net, projection_id id) {
  const auto* output = std::get_if<channel::output>(&net.net().at(net.net().at(id).source));
  return output != nullptr && !net.at(id).is_full ? std::optional(output->layer) : std::nullopt;
}

/// The units of the layers that have such projections, as the vertices of a graph.
class cuttable_units {
public:
  explicit cuttable_units(const schema& net) : net_(&net), vertices_(net.layer_count()) {
    double connections = 0;
    for (std::size_t index = 0; index < net.net().projections().size(); ++index) {
      const auto id = id_at<projection_id>(index);
      if (const auto source = placeable_source(net, id)) {
        add_layer(*source);
        add_layer(net.net().at(id).target);
        connections += expected_connections(net, id);
      }
    }
    if (connections > min_cut_connections_max) {
      throw input_error(fmt::format("min-cut takes up to {:.0e} connections; use another placement",
                                    min_cut_connections_max));
    }
    require_memory(connections * cut_bytes_per_connection, "min-cut", "use another placement");
  }

  /// A unit's work is its connections.
  unit_graph draw_graph(std::span<const wiring::pointer> wirings) const {
    unit_graph graph{std::vector<std::uint32_t>(count_, 1)};
    std::vector<connection> row;
    for (std::size_t index = 0; index < wirings.size(); ++index) {
      const auto source = placeable_source(*net_, id_at<projection_id>(index));
      for (const auto& [member, vertex] : members_of(net_->net().projections()[index].target)) {
        wirings[index]->connections_of(member, row);
        graph.work[vertex] += static_cast<std::uint32_t>(row.size());
        for (std::size_t j = 0; source && j < row.size(); ++j) {
          graph.edges.push_back({vertices_[index_of(*source)][row[j].source], vertex});
        }
      }
    }
    return graph;
  }

  /// Each with its vertex. Empty for a layer that is not cut.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> members_of(layer_id layer) const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> found;
    if (const auto& vertices = vertices_[index_of(layer)]; !vertices.empty()) {
      for (const std::uint32_t member : net_->net().at(layer).members()) {
        found.emplace_back(member, vertices[member]);
      }
    }
    return found;
  }

private:
  /// Both copies of the graph, and METIS's coarser ones.
  static constexpr double cut_bytes_per_connection = 120;

  void add_layer(layer_id layer) {
    if (auto& vertices = vertices_[index_of(layer)]; vertices.empty()) {
      vertices.resize(net_->net().at(layer).size);
      for (const std::uint32_t member : net_->net().at(layer).members()) {
        vertices[member] = count_++;
      }
    }
  }

  const schema* net_;
  std::vector<std::vector<std::uint32_t>> vertices_;  ///< By layer and member.
  std::uint32_t count_ = 0;
};

// Compact parts can have more neighbours than a ring can keep near, and then strips do better.
void improve_by_min_cut(owner_table& owners, const schema& net,
                        std::span<const wiring::pointer> wirings, const topology& nodes,
                        std::uint64_t seed) {
  const cuttable_units units(net);
  const unit_graph graph = units.draw_graph(wirings);
  const std::vector<node_id> cut = place_by_min_cut(nodes, graph, seed);
  const auto for_each_owner = [&](auto visit) {
    for (std::size_t layer = 0; layer < owners.size(); ++layer) {
      for (const auto& [member, vertex] : units.members_of(id_at<layer_id>(layer))) {
        visit(owners[layer][member], vertex);
      }
    }
  };
  std::vector<node_id> before(cut.size());
  for_each_owner([&](node_id owner, std::uint32_t vertex) { before[vertex] = owner; });
  if (estimate_traffic(nodes, graph, cut) <= estimate_traffic(nodes, graph, before)) {
    for_each_owner([&](node_id& owner, std::uint32_t vertex) { owner = cut[vertex]; });
  }
}

owner_table place_by_rule(const schema& checked, std::span<const wiring::pointer> wirings,
                          const machine& hardware, std::uint64_t seed) {
  const network& net = checked.net();
  std::vector<std::size_t> sizes;
  std::ranges::transform(net.layers(), std::back_inserter(sizes), &layer::unit_count);
  if (net.is_placed_as_one()) {
    sizes = {checked.unit_count()};
  }
  const auto rule = std::get<placement_rule>(hardware.placement);
  const placement packed = placement::by_rule(*hardware.nodes, sizes, rule, seed);
  owner_table owners;
  std::vector<std::size_t> ranks(sizes.size());
  for (const layer& placed : net.layers()) {
    const std::size_t group = net.is_placed_as_one() ? 0 : owners.size();
    auto& row = owners.emplace_back(placed.size, nowhere);
    for (const std::uint32_t member : placed.members()) {
      row[member] = packed.owner(group, ranks[group]++);
    }
  }
  if (rule == placement_rule::min_cut) {
    improve_by_min_cut(owners, checked, wirings, *hardware.nodes, seed);
  }
  return owners;
}

}  // namespace

std::vector<node_id> list_owners(const placement& places, const network& net) {
  std::vector<node_id> owners;
  for (std::size_t layer = 0; layer < net.layers().size(); ++layer) {
    for (std::size_t member = 0; member < net.layers()[layer].original_size(); ++member) {
      owners.push_back(places.owner(layer, member));
    }
  }
  return owners;
}

void require_pinned_nodes(const network& net, const machine& hardware) {
  const topology& nodes = *hardware.nodes;
  for (const layer& placed : net.layers()) {
    if (placed.node && hardware.slots) {
      throw input_error(fmt::format("{} may not have a node, since slot routing places every unit",
                                    excerpt(placed.name)));
    }
    if (placed.node && (!nodes.is_pe(*placed.node) || nodes.has_failed(*placed.node))) {
      throw input_error(fmt::format(
          "{} is to sit on node {}, but that is no working PE of this {}, whose PEs are 0 to {}",
          excerpt(placed.name), index_of(*placed.node), nodes.name(), nodes.pe_count() - 1));
    }
  }
}

placement place(const schema& checked, std::span<const wiring::pointer> wirings,
                const machine& hardware, std::uint64_t seed) {
  const network& net = checked.net();
  const auto* given = std::get_if<placement>(&hardware.placement);
  owner_table owners = given != nullptr ? extend(*given, net, *hardware.nodes)
                                        : place_by_rule(checked, wirings, hardware, seed);
  for (std::size_t index = 0; index < owners.size(); ++index) {
    if (const auto node = net.layers()[index].node) {
      std::ranges::replace_if(
          owners[index], [](node_id owner) { return owner != nowhere; }, *node);
    }
  }
  if (hardware.capacity.is_limited()) {
    const unit_loads loads(checked, wirings, hardware.capacity);
    if (given == nullptr && loads.describe_excess(owners, *hardware.nodes)) {
      loads.spill(owners, *hardware.nodes);
    }
    if (const auto excess = loads.describe_excess(owners, *hardware.nodes)) {
      loads.require_room(*hardware.nodes);
      throw input_error(fmt::format("placement: {}; place its units elsewhere", *excess));
    }
  }
  return {*hardware.nodes, std::move(owners)};
}

}  // namespace ganglion
