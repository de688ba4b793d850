#include "report/machine_data.hpp"

#include <fmt/format.h>

#include <ganglion/detail/overloaded.hpp>
#include <ganglion/detail/routes.hpp>

#include "output/net_parts.hpp"
#include "output/result.hpp"

namespace ganglion::frontend {

namespace {

// A hypercube of 4,096 PEs is within these.
constexpr std::size_t drawn_wires_max = 25'000;
constexpr std::size_t listed_links_max = 2 * drawn_wires_max;
constexpr std::size_t holdings_max = 200'000;
constexpr std::size_t drawn_paths_max = 2000;

/// A layer's number or an input's name, and what is made of it on the way.
std::pair<json, std::string> trace_back(const network& net, channel_id id) {
  using origin = std::pair<json, std::string>;
  return std::visit(
      overloaded{
          [](const channel::output& from) { return origin(index_of(from.layer), from.field); },
          [](const channel::feed& from) { return origin(from.name, "the values"); },
          [](channel::constant from) { return origin("constant", fmt::to_string(from.value)); },
          [&](const channel::reduction& made) {
            const auto [source, what] = trace_back(net, made.source);
            return origin(source, fmt::format("the {} of {}", made.type, what));
          }},
      net.at(id));
}

json holdings_json(const placement& placed) {
  json rows = json::array();
  for (std::size_t layer = 0; layer < placed.layer_count(); ++layer) {
    if (rows.size() + placed.holders(layer).size() > holdings_max) {
      return nullptr;
    }
    for (const node_id pe : placed.holders(layer)) {
      const auto members = placed.share(layer, pe);
      rows.push_back({pe, layer, members.size(), members.front(), members.back()});
    }
  }
  return rows;
}

}  // namespace

json machine_json(const topology& nodes) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<std::size_t> levels;
  std::vector<std::string> addresses;
  std::vector<node_id> failed;
  bool are_numbers = true;
  for (std::size_t index = 0; index < nodes.node_count(); ++index) {
    const auto node = id_at<node_id>(index);
    const position at = nodes.locate(node);
    xs.push_back(std::round(100 * at.x) / 100);
    ys.push_back(std::round(100 * at.y) / 100);
    levels.push_back(nodes.level(node));
    are_numbers &= addresses.emplace_back(nodes.address(node)) == std::to_string(index);
    if (nodes.has_failed(node)) {
      failed.push_back(node);
    }
  }
  json wires;
  if (const auto all = links(nodes); all.size() <= drawn_wires_max) {
    wires = json::array();
    for (const link each : all) {
      wires.push_back({each.low, each.high});
    }
  }
  return {{"name", describe(nodes)},
          {"pes", nodes.pe_count()},
          {"x", xs},
          {"y", ys},
          {"levels", levels},
          {"addresses", are_numbers ? json::array() : json(addresses)},
          {"failed", failed},
          {"wires", std::move(wires)}};
}

json load_json(const traffic& sent, const topology& nodes) {
  std::vector<link_traffic> used = sent.cost ? sent.cost->links : sent.links;
  std::ranges::stable_sort(used, std::greater(), [](const link_traffic& each) {
    return std::pair(each.busy_seconds, each.bytes);
  });
  std::vector<std::uint64_t> bytes_out(nodes.node_count());
  std::vector<std::uint64_t> bytes_in(nodes.node_count());
  json busiest = json::array();
  for (const link_traffic& each : used) {
    bytes_out[index_of(each.from)] += each.bytes;
    bytes_in[index_of(each.to)] += each.bytes;
    if (busiest.size() < listed_links_max) {
      busiest.push_back({each.from, each.to, each.packets, each.bytes, each.busy_seconds});
    }
  }
  json pes = json::array();
  for (const auto& [pe, seconds] : sent.cost ? sent.cost->pes : std::vector<pe_use>()) {
    pes.push_back({pe, seconds.computing, seconds.sending, seconds.waiting});
  }
  return {{"seconds", sent.cost ? sent.cost->seconds : 0},
          {"links", std::move(busiest)},
          {"links_used", used.size()},
          {"sent", bytes_out},
          {"received", bytes_in},
          {"pes", std::move(pes)}};
}

json net_json(const network& net, const placement& placed) {
  json layers = json::array();
  for (const layer& each : net.layers()) {
    layers.push_back({{"name", each.name}, {"type", each.unit_type}, {"units", each.unit_count()}});
  }
  json projections = json::array();
  for (const projection& way : net.projections()) {
    const auto [source, what] = trace_back(net, way.source);
    projections.push_back(
        {{"from", source},
         {"to", way.target},
         {"what", fmt::format("{} into {}, {}", what, way.input, name_of_pattern(way.pattern))}});
  }
  return {{"layers", std::move(layers)},
          {"projections", std::move(projections)},
          {"holdings", holdings_json(placed)}};
}

json paths_json(const slot_routes& slots) {
  json paths = json::array();
  const std::size_t every = (slots.paths.size() + drawn_paths_max - 1) / drawn_paths_max;
  for (std::size_t index = 0; index < slots.paths.size(); index += every) {
    const unit_path& each = slots.paths[index];
    paths.push_back({{"source", each.source},
                     {"target", each.target},
                     {"start", each.path.start},
                     {"end", each.path.end() - 1},
                     {"nodes", each.path.nodes}});
  }
  return {{"time_quantum", slots.time_quantum},
          {"path_count", slots.paths.size()},
          {"paths", std::move(paths)}};
}

}  // namespace ganglion::frontend
