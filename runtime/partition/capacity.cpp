#include "partition/capacity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

std::vector<std::size_t> count_units_by_pe(const placement& places) {
  std::vector<std::size_t> counts(places.pe_count());
  for (std::size_t layer = 0; layer < places.layer_count(); ++layer) {
    for (const node_id pe : places.holders(layer)) {
      counts[index_of(pe)] += places.share(layer, pe).size();
    }
  }
  return counts;
}

unit_loads::unit_loads(const schema& net, std::span<const wiring::pointer> wirings,
                       const pe_capacity& limit)
    : net_(&net), limit_(limit) {
  std::vector<std::vector<std::size_t>> fan_ins;
  std::vector<std::vector<std::uint32_t>> members;
  for (const layer& each : net.net().layers()) {
    fan_ins.emplace_back(each.size);
    members.push_back(each.members());
  }
  std::vector<connection> row;
  for (std::size_t index = 0; limit.connections && index < wirings.size(); ++index) {
    const std::size_t target = index_of(net.net().projections()[index].target);
    for (auto [at, end] = wirings[index]->reach_among(members[target]); at < end; ++at) {
      wirings[index]->connections_of(members[target][at], row);
      fan_ins[target][members[target][at]] += row.size();
    }
  }
  for (std::size_t layer = 0; layer < members.size(); ++layer) {
    for (const std::uint32_t member : members[layer]) {
      units_.push_back({layer, member, fan_ins[layer][member]});
    }
  }
  std::ranges::stable_sort(units_, std::greater(), &unit_load::connections);
  if (!units_.empty() && !has_room({}, units_.front())) {
    const unit_load& unit = units_.front();
    throw input_error(fmt::format(
        "unit {} of layer {} has {}, and connections_per_pe is {}, so no number of PEs can hold it",
        unit.member, excerpt(net.net().layers()[unit.layer].name),
        counted(unit.connections, "connection"), with_commas(limit.connections.value_or(0))));
  }
}

bool unit_loads::has_room(const pe_load& load, const unit_load& added) const {
  return load.units < limit_.units.value_or(SIZE_MAX) &&
         load.connections + added.connections <= limit_.connections.value_or(SIZE_MAX);
}

bool unit_loads::is_pinned(const unit_load& unit) const {
  return net_->net().layers()[unit.layer].node.has_value();
}

bool unit_loads::deal(const std::vector<pe_load>& loads, std::vector<std::size_t>& places) const {
  const std::vector<std::size_t> given = places;
  if (try_to_deal(loads, places, false)) {
    return true;
  }
  places = given;
  return limit_.connections && try_to_deal(loads, places, true);
}

bool unit_loads::try_to_deal(std::vector<pe_load> loads, std::vector<std::size_t>& places,
                             bool packs_tightly) const {
  std::set<std::array<std::size_t, 3>> open;  // Connections, units and the PE.
  const auto offer = [&](std::size_t pe) {
    if (has_room(loads[pe], {})) {
      open.insert({loads[pe].connections, loads[pe].units, pe});
    }
  };
  for (std::size_t pe = 0; pe < loads.size(); ++pe) {
    offer(pe);
  }
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    if (places[unit] != SIZE_MAX) {
      continue;
    }
    const std::size_t fullest = limit_.connections.value_or(SIZE_MAX) - units_[unit].connections;
    const auto too_full = open.upper_bound({fullest, SIZE_MAX, SIZE_MAX});
    if (too_full == open.begin()) {
      return false;
    }
    const std::size_t pe =
        open.extract(packs_tightly ? std::prev(too_full) : open.begin()).value().back();
    places[unit] = pe;
    loads[pe] = {loads[pe].units + 1, loads[pe].connections + units_[unit].connections};
    offer(pe);
  }
  return true;
}

std::size_t unit_loads::pes_needed() const {
  std::size_t too_few = 0;
  std::size_t enough = std::max<std::size_t>(units_.size(), 1);
  while (enough - too_few > 1) {
    const std::size_t pes = std::min(2 * too_few + 1, too_few + (enough - too_few) / 2);
    std::vector<std::size_t> places(units_.size(), SIZE_MAX);
    (deal(std::vector<pe_load>(pes), places) ? enough : too_few) = pes;
  }
  return enough;
}

void unit_loads::require_room(const topology& nodes) const {
  const std::size_t pes = nodes.working_pes().size();
  if (const std::size_t needed = pes_needed(); needed > pes) {
    const std::size_t most_units = limit_.units.value_or(units_.size());
    const bool lacks_units = units_.size() > pes * most_units;
    const bool needs_more = units_.size() <= (needed - 1) * most_units;  // Than its units alone do.
    throw input_error(
        fmt::format("the net needs {} of this capacity, and this {} has {}; add PEs, or raise {}",
                    counted(needed, "PE"), nodes.name(), with_commas(pes),
                    !lacks_units ? "connections_per_pe"
                    : needs_more ? "units_per_pe and connections_per_pe"
                                 : "units_per_pe"));
  }
}

std::optional<std::string> unit_loads::describe_excess(const owner_table& owners,
                                                       const topology& nodes) const {
  std::vector<pe_load> loads(nodes.pe_count());
  for (const unit_load& unit : units_) {
    pe_load& load = loads[index_of(owners[unit.layer][unit.member])];
    load = {load.units + 1, load.connections + unit.connections};
  }
  for (std::size_t pe = 0; pe < loads.size(); ++pe) {
    if (limit_.units && loads[pe].units > *limit_.units) {
      return fmt::format("PE {} is given {}, and units_per_pe is {}", pe,
                         counted(loads[pe].units, "unit"), with_commas(*limit_.units));
    }
    if (limit_.connections && loads[pe].connections > *limit_.connections) {
      return fmt::format("PE {} is given {}, and connections_per_pe is {}", pe,
                         counted(loads[pe].connections, "connection"),
                         with_commas(*limit_.connections));
    }
  }
  return std::nullopt;
}

// First as few as possible are moved. If that leaves one over, all are dealt out anew.
void unit_loads::spill(owner_table& owners, const topology& nodes) const {
  const std::vector<node_id> pes = nodes.working_pes();
  for (const bool keeps_places : {true, false}) {
    std::vector<pe_load> loads(pes.size());
    std::vector<std::size_t> places(units_.size(), SIZE_MAX);
    for (const bool takes_pinned : {true, false}) {
      for (std::size_t index = 0; index < units_.size(); ++index) {
        const unit_load& unit = units_[index];
        const std::size_t pe =
            std::ranges::lower_bound(pes, owners[unit.layer][unit.member]) - pes.begin();
        if (is_pinned(unit) == takes_pinned &&
            (takes_pinned || (keeps_places && has_room(loads[pe], unit)))) {
          places[index] = pe;
          loads[pe] = {loads[pe].units + 1, loads[pe].connections + unit.connections};
        }
      }
    }
    if (deal(loads, places)) {
      for (std::size_t index = 0; index < units_.size(); ++index) {
        owners[units_[index].layer][units_[index].member] = pes[places[index]];
      }
      return;
    }
  }
}

}  // namespace ganglion
