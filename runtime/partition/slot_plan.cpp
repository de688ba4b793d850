#include "partition/slot_plan.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "partition/placing.hpp"

namespace ganglion {

namespace {

const channel::output* output_read_by(const network& net, const projection& description) {
  return std::get_if<channel::output>(&net.at(description.source));
}

/// Those that have not been removed.
std::vector<unit_id> list_units(const schema& net) {
  std::vector<unit_id> units;
  for (std::size_t index = 0; index < net.layer_count(); ++index) {
    const auto layer = id_at<layer_id>(index);
    for (const std::uint32_t member : net.net().at(layer).members()) {
      units.push_back(net.id_of(layer, member));
    }
  }
  return units;
}

}  // namespace

void require_room_for_slots(const schema& net, const topology& grid) {
  const std::size_t working = grid.working_pes().size();
  if (net.unit_count() > working) {
    const std::size_t needed = net.unit_count() + grid.pe_count() - working;
    const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(needed))));
    throw input_error(
        fmt::format("slot routing needs a PE for each of the {}, but this {} has {}; {}",
                    counted(net.unit_count(), "unit"), grid.name(), counted(working, "working PE"),
                    needed > pes_max ? "no grid is that large, so use routing = \"packets\""
                                     : fmt::format("use a grid of {0}x{0} or more", side)));
  }
  double connections = 0;
  for (std::size_t index = 0; index < net.net().projections().size(); ++index) {
    if (output_read_by(net.net(), net.net().projections()[index]) != nullptr) {
      connections += expected_connections(net, id_at<projection_id>(index));
    }
  }
  if (connections > slot_connections_max) {
    throw input_error(fmt::format(
        "slot routing takes up to {} connections, and this net has {}; use routing = \"packets\"",
        with_commas(std::llround(slot_connections_max)), with_commas(std::llround(connections))));
  }
}

void require_a_pe_each(std::span<const node_id> pes) {
  std::map<node_id, std::size_t> guests;
  for (std::size_t unit = 0; unit < pes.size(); ++unit) {
    if (const std::size_t first = guests.try_emplace(pes[unit], unit).first->second;
        first != unit && pes[unit] != nowhere) {
      throw input_error(
          fmt::format("units {} and {} are both on PE {}, but slot routing needs a PE for each",
                      first, unit, index_of(pes[unit])));
    }
  }
}

slot_plan::slot_plan(const schema& net, std::span<const wiring::pointer> wirings,
                     const machine& hardware, std::uint64_t seed, const slot_plan* earlier)
    : table_(earlier != nullptr ? earlier->table_ : slot_table(*hardware.nodes)) {
  find_passes(net);
  const std::vector<unit_id> units = list_units(net);
  const std::vector<unit_graph::edge> edges = list_connections(net, wirings);
  for (const layer& each : net.net().layers()) {
    pes_.resize(pes_.size() + each.size, nowhere);
  }
  if (earlier != nullptr) {
    place_like(earlier->pes_, units, hardware, seed);
  } else if (std::holds_alternative<placement>(hardware.placement)) {
    place_like(list_owners(place(net, wirings, hardware, seed), net.net()), units, hardware, seed);
  } else {
    place_anew(units, edges, hardware, seed);
  }
  table_.keep_just(ends_of(edges, pes_));
}

void slot_plan::find_passes(const schema& net) {
  passes_.assign(net.channel_count(), {0, true});
  for (const projection& each : net.net().projections()) {
    passes_[index_of(each.source)].is_backward &=
        std::holds_alternative<pattern::mirror>(each.pattern);
  }
  std::map<std::pair<std::string, bool>, std::uint32_t> numbers;
  for (std::size_t index = 0; index < passes_.size(); ++index) {
    if (const auto* output = std::get_if<channel::output>(&net.net().channels()[index])) {
      const auto next = static_cast<std::uint32_t>(numbers.size());
      passes_[index].number =
          numbers.try_emplace({output->field, passes_[index].is_backward}, next).first->second;
    }
  }
}

std::vector<unit_graph::edge> slot_plan::list_connections(
    const schema& net, std::span<const wiring::pointer> wirings) const {
  std::vector<std::pair<unit_id, unit_id>> pairs;
  std::vector<connection> row;
  for (std::size_t index = 0; index < wirings.size(); ++index) {
    const projection& each = net.net().projections()[index];
    const channel::output* output = output_read_by(net.net(), each);
    if (output == nullptr) {
      continue;
    }
    for (const std::uint32_t member : net.net().at(each.target).members()) {
      wirings[index]->connections_of(member, row);
      for (const connection& one : row) {
        auto& ends = pairs.emplace_back(net.id_of(output->layer, one.source),
                                        net.id_of(each.target, member));
        if (pass_of(each.source).is_backward) {
          std::swap(ends.first, ends.second);
        }
      }
    }
  }
  std::ranges::sort(pairs);
  std::vector<unit_graph::edge> edges;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const auto [source, target] = pairs[index];
    if (source != target && (index == 0 || pairs[index] != pairs[index - 1])) {
      edges.push_back({static_cast<std::uint32_t>(source), static_cast<std::uint32_t>(target)});
    }
  }
  return edges;
}

void slot_plan::place_anew(const std::vector<unit_id>& units, std::vector<unit_graph::edge> edges,
                           const machine& hardware, std::uint64_t seed) {
  std::vector<std::uint32_t> ranks(pes_.size());
  for (std::uint32_t rank = 0; rank < units.size(); ++rank) {
    ranks[index_of(units[rank])] = rank;
  }
  for (unit_graph::edge& edge : edges) {
    edge = {ranks[edge.source], ranks[edge.target]};
  }
  const std::vector<node_id> chosen = place_for_slots(
      *hardware.nodes, {std::vector<std::uint32_t>(units.size(), 1), std::move(edges)},
      *hardware.slots, seed);
  for (std::size_t rank = 0; rank < units.size(); ++rank) {
    pes_[index_of(units[rank])] = chosen[rank];
  }
}

// Units that `given` does not know take the first PEs that are free.
void slot_plan::place_like(const std::vector<node_id>& given, const std::vector<unit_id>& units,
                           const machine& hardware, std::uint64_t seed) {
  for (const unit_id unit : units) {
    pes_[index_of(unit)] = index_of(unit) < given.size() ? given[index_of(unit)] : nowhere;
  }
  require_a_pe_each(pes_);
  const std::set<node_id> taken(pes_.begin(), pes_.end());
  std::vector<node_id> free = allocation_order(*hardware.nodes, *hardware.slots, seed);
  std::erase_if(free, [&](node_id pe) { return taken.contains(pe); });
  auto next = free.begin();
  for (const unit_id unit : units) {
    if (pes_[index_of(unit)] == nowhere) {
      pes_[index_of(unit)] = *next++;
    }
  }
}

std::vector<std::vector<node_id>> slot_plan::owners(const schema& net) const {
  std::vector<std::vector<node_id>> owners(net.layer_count());
  for (std::size_t index = 0; index < owners.size(); ++index) {
    const auto layer = id_at<layer_id>(index);
    for (std::uint32_t member = 0; member < net.net().at(layer).size; ++member) {
      owners[index].push_back(pes_[index_of(net.id_of(layer, member))]);
    }
  }
  return owners;
}

std::size_t slot_routes::hops() const {
  std::size_t count = 0;
  for (const unit_path& each : paths) {
    count += each.path.nodes.size() - 1;
  }
  return count;
}

double slot_routes::use() const {
  return paths.empty() ? 0 : static_cast<double>(hops()) / static_cast<double>(time_quantum * pes);
}

slot_routes slot_plan::routes() const {
  std::map<node_id, unit_id> guests;
  for (std::size_t unit = 0; unit < pes_.size(); ++unit) {
    guests[pes_[unit]] = id_at<unit_id>(unit);
  }
  slot_routes result{table_.time_quantum(), pes_, {}, table_.machine().pe_count()};
  for (const auto& [ends, id] : table_.paths()) {
    result.paths.push_back({guests[ends.first], guests[ends.second], table_.at(id)});
  }
  std::ranges::sort(result.paths, {},
                    [](const unit_path& each) { return std::pair(each.source, each.target); });
  return result;
}

path_id slot_plan::path_for(channel_id channel, node_id sender, node_id receiver) const {
  return table_.paths().at(pass_of(channel).is_backward ? slot_table::ends{receiver, sender}
                                                        : slot_table::ends{sender, receiver});
}

}  // namespace ganglion
