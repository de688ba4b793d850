#include "nil/net/netlist.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "nil/net/fitting.hpp"

namespace ganglion::nil {

netlist::netlist(const program& whole) : program_(&whole) {
  for (std::size_t index = 0; index < whole.nodes.size(); ++index) {
    const node_request& request = whole.nodes[index];
    if (layers_.empty() || layers_.back().type->name != request.function) {
      layers_.push_back({&whole.functions[*whole.function_named(request.function)], index});
    }
    if (layers_.size() + whole.functions.size() > layers_max) {
      whole.origin->refuse(
          request.place,
          fmt::format("the function changes nearly {} times from one node to the next; "
                      "put the nodes of a function together",
                      with_commas(layers_max)));
    }
  }
  for (const function& type : whole.functions) {
    if (std::ranges::count(layers_, &type, &node_layer::type) == 0) {
      layers_.push_back({&type, whole.nodes.size()});
    }
  }
}

layer_id netlist::layer_for(const function& type) const {
  const auto found =
      nodes_.size() < program_->nodes.size()
          ? std::ranges::upper_bound(layers_, nodes_.size(), {}, &node_layer::first_node) - 1
          : std::ranges::find(layers_, &type, &node_layer::type);
  return id_at<layer_id>(found - layers_.begin());
}

std::uint32_t netlist::add(const node_request& request, const source& origin,
                           const std::function<node_memory(std::uint32_t)>& memory_of) {
  const function& type = program_->functions[*program_->function_named(request.function)];
  const auto dimensions = fit_lists(request, type, origin);
  const auto index = static_cast<std::uint32_t>(nodes_.size());
  const layer_id layer = layer_for(type);
  nodes_.push_back({&type,
                    {layer, layers_[index_of(layer)].members++},
                    false,
                    std::vector(type.slots + type.outputs, no_link)});
  const node_memory memory = memory_of(index);
  memory.number() = index + 1;
  for (const auto& [cell, length] : dimensions) {
    memory.cells()[cell] = static_cast<double>(length);
  }
  for (std::size_t vector = 0; vector < request.lists.size(); ++vector) {
    const given_list& list = request.lists[vector];
    std::uint32_t cell = type.parameters[vector].cells.first;
    nodes_.back().lengths.push_back(static_cast<std::uint32_t>(list.size()));
    std::ranges::copy(list.values, memory.cells().begin() + cell);
    for (const std::string& name : list.links) {
      if (list.use == role::input) {
        memory.is_linked(cell) = 1;
      }
      attach(link_named(name), {index, cell++});
    }
  }
  return index;
}

link_id netlist::link_named(const std::string& name) {
  if (const auto known = ids_.find(name); known != ids_.end()) {
    return known->second;
  }
  if (links_.size() >= listed_items_max) {
    throw fault{fmt::format("a program may name up to {} links", with_commas(listed_items_max))};
  }
  links_.push_back({name});
  return ids_[name] = id_at<link_id>(links_.size() - 1);
}

link_id netlist::link_named_at(offset place, const std::string& name,
                               std::array<std::int64_t, 2> subscripts, std::size_t axes) {
  if (const auto last = last_named_.find(place); last != last_named_.end() &&
                                                 last->second.first[0] == subscripts[0] &&
                                                 last->second.first[1] == subscripts[1]) {
    return last->second.second;
  }
  const link_id id = link_named(link_name(name, std::span(subscripts).first(axes)));
  last_named_[place] = {subscripts, id};
  return id;
}

std::vector<port>& netlist::ends_like(link_id id, port end) {
  return end.cell < nodes_[end.node].type->slots ? at(id).readers : at(id).writers;
}

void netlist::attach(link_id id, port end) {
  nodes_[end.node].links[end.cell] = id;
  // In one order, however they came to be there.
  std::vector<port>& ends = ends_like(id, end);
  const auto key = [](port each) { return std::pair(each.node, each.cell); };
  ends.insert(std::ranges::upper_bound(ends, key(end), {}, key), end);
}

void netlist::detach(port end) {
  const link_id id = std::exchange(nodes_[end.node].links[end.cell], no_link);
  std::erase_if(ends_like(id, end),
                [&](port other) { return other.node == end.node && other.cell == end.cell; });
}

connection_ends netlist::connection_between(port writer, port reader) const {
  return {nodes_[writer.node].unit, nodes_[reader.node].unit, links_site,
          nodes_[writer.node].type->name_of(writer.cell)};
}

std::vector<connection_ends> netlist::connections_to(port reader) const {
  const link& wire = at(nodes_[reader.node].links[reader.cell]);
  std::vector<connection_ends> all;
  all.reserve(wire.writers.size());
  for (const port writer : wire.writers) {
    all.push_back(connection_between(writer, reader));
  }
  if (wire.state.feed_slot != no_feed_slot) {
    all.push_back({{{}, wire.state.feed_slot}, nodes_[reader.node].unit, links_site, "", feed_});
  }
  return all;
}

network netlist::describe(target runner) {
  network net;
  net.place_as_one();
  std::map<const function*, std::size_t> runs;
  for (const node_layer& each : layers_) {
    const std::size_t run = ++runs[each.type];
    net.add(
        {run == 1 ? each.type->name : fmt::format("{}#{}", each.type->name, run),
         node_unit_type(runner), each.members,
         node_parameters(*each.type, program_->lengths[each.type - program_->functions.data()])});
  }
  for (std::size_t index = 0; index < links_.size(); ++index) {
    if (links_[index].writers.empty()) {
      links_[index].state.feed_slot = static_cast<std::uint32_t>(fed_links_.size());
      fed_links_.push_back(id_at<link_id>(index));
    }
  }
  if (!fed_links_.empty()) {
    feed_ = net.feed<datum>("input", fed_links_.size());
  }
  std::map<std::pair<layer_id, channel_id>,
           std::pair<std::vector<pattern::edge>, std::vector<float>>>
      bundles;
  for (const link& each : links_) {
    for (const port reader : each.readers) {
      for (const connection_ends& ends : connections_to(reader)) {
        auto& [edges, weights] =
            bundles[{ends.target.layer,
                     ends.channel ? *ends.channel : net.output(ends.source.layer, ends.output)}];
        edges.push_back({ends.source.member, ends.target.member});
        weights.push_back(static_cast<float>(reader.cell));
      }
    }
  }
  for (auto& [way, bundle] : bundles) {
    net.connect({way.second, way.first, links_site, pattern::edges::of(std::move(bundle.first)),
                 list_of(std::move(bundle.second))});
  }
  return net;
}

// A node is stored as its layer, whether it is removed, its links and its lengths.
void netlist::remember(memo& notes) {
  std::vector<std::string> names;
  std::vector<link_state> states;
  std::vector<std::uint32_t> records;
  for (const link& each : links_) {
    names.push_back(each.name);
    states.push_back(each.state);
  }
  for (const node& each : nodes_) {
    records.push_back(static_cast<std::uint32_t>(each.unit.layer));
    records.push_back(each.is_removed ? 1 : 0);
    std::ranges::transform(each.links, std::back_inserter(records),
                           [](link_id id) { return static_cast<std::uint32_t>(id); });
    records.insert(records.end(), each.lengths.begin(), each.lengths.end());
  }
  notes("nil.link_names", names);
  notes("nil.link_states", states);
  notes("nil.nodes", records);

  links_.clear();
  ids_.clear();
  last_named_.clear();
  nodes_.clear();
  for (node_layer& each : layers_) {
    each.members = 0;
  }
  for (std::size_t index = 0; index < names.size(); ++index) {
    at(link_named(names[index])).state = states.at(index);
  }
  for (std::size_t next = 0; next < records.size();) {
    const auto layer = id_at<layer_id>(records[next++]);
    node_layer& home = layers_.at(index_of(layer));
    node& added =
        nodes_.emplace_back(node{home.type,
                                 {layer, home.members++},
                                 records.at(next++) != 0,
                                 std::vector(home.type->slots + home.type->outputs, no_link)});
    for (std::uint32_t cell = 0; cell < added.links.size(); ++cell) {
      if (const auto id = id_at<link_id>(records.at(next++)); index_of(id) < links_.size()) {
        attach(id, {static_cast<std::uint32_t>(nodes_.size() - 1), cell});
      }
    }
    while (added.lengths.size() < home.type->parameters.size()) {
      added.lengths.push_back(records.at(next++));
    }
  }
}

}  // namespace ganglion::nil
