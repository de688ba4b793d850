#include "jobs/machine_survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ganglion/detail/collectives.hpp>
#include <ganglion/detail/routes.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/experiment.hpp>

#include "output/result.hpp"
#include "output/slots.hpp"
#include "output/traffic.hpp"

namespace ganglion::frontend {

namespace {

struct found_machine {
  machine hardware;
  std::optional<slot_routes> slots;
};

/// The machine that `run` would use. Only slots, and a ring of no given size, need the model.
found_machine find_machine(const setting& settings, const registry& types) {
  parameters file(settings);
  parameters keys(file.table("machine", ""));
  const machine small = read_machine(keys, types, 1);
  keys.finish();
  machine large = read_machine(keys, types, core_count());
  if ((small.slots || small.nodes->pe_count() != large.nodes->pe_count()) && file.has("model")) {
    const experiment trial(settings, types);
    if (!small.slots) {
      return {trial.hardware()};
    }
    return {trial.hardware(), route_in_slots(trial.net(), trial.hardware(), types, trial.seed())};
  }
  if (!file.has("machine") && !file.has("model")) {
    file.finish();
  }
  return {std::move(large)};
}

/// A number is taken for a node's number first, and then for its address.
node_id find_node(const topology& nodes, const std::string& name) {
  for (const bool by_address : {false, true}) {
    for (std::size_t index = 0; index < nodes.node_count(); ++index) {
      const auto node = id_at<node_id>(index);
      if (name != (by_address ? nodes.address(node) : std::to_string(index))) {
        continue;
      }
      if (nodes.has_failed(node)) {
        throw input_error(fmt::format("route: {} has failed", nodes.label(node)));
      }
      return node;
    }
  }
  throw input_error(fmt::format("route: there is no node {}; this {} has nodes 0 to {}",
                                excerpt(name), nodes.name(), nodes.node_count() - 1));
}

json as_json(const topology& nodes, const distances& apart) {
  json pairs = json::array();
  for (const link joined : links(nodes)) {
    pairs.push_back({joined.low, joined.high});
  }
  json addresses = json::array();
  for (std::size_t index = 0; index < nodes.node_count(); ++index) {
    addresses.push_back(nodes.address(id_at<node_id>(index)));
  }
  return {{"name", nodes.name()},
          {"pes", nodes.pe_count()},
          {"controllers", nodes.node_count() - nodes.pe_count()},
          {"diameter", apart.diameter},
          {"mean_hops", apart.mean_hops},
          {"links", std::move(pairs)},
          {"addresses", std::move(addresses)}};
}

std::string describe_route(const topology& nodes, const std::vector<node_id>& way) {
  std::vector<std::string> stops;
  for (const node_id node : way) {
    const std::string address = nodes.address(node);
    stops.push_back(nodes.label(node) +
                    (address == std::to_string(index_of(node)) ? "" : " [" + address + "]"));
  }
  return fmt::format("{}: {}", counted(way.size() - 1, "hop"), fmt::join(stops, " -> "));
}

/// Without costs, just the counts.
traffic simulate(const machine& hardware, std::uint64_t seed, workload load) {
  cost_model model(*hardware.nodes, hardware.costs.value_or(costs()), seed);
  model.add(std::move(load));
  traffic sent{.cost = model.total()};
  sent.packets = sent.cost->packets;
  for (const link_traffic& used : sent.cost->links) {
    sent.hops += used.packets;
    sent.bytes += used.bytes;
  }
  if (!hardware.costs) {
    sent.cost.reset();
  }
  return sent;
}

std::optional<traffic> find_traffic(const machine& hardware, std::uint64_t seed,
                                    const machine_request& asked, const std::vector<node_id>& way) {
  if (!asked.bytes) {
    return std::nullopt;
  }
  if (!way.empty()) {
    return simulate(
        hardware, seed,
        {.jobs = {{way.front(), job::send{{node_range::only(way.back())}, *asked.bytes}}}});
  }
  if (!asked.pattern) {
    throw input_error("--bytes: say what to send, with --route or --pattern");
  }
  setting name(*asked.pattern);
  name.set_origin({std::make_shared<setting_source>(setting_source{"--pattern"})});
  const auto pattern =
      id_at<collective>(name.as_choice({collective_names.begin(), collective_names.end()}));
  return simulate(hardware, seed,
                  name.blame([&] { return workload_of(pattern, *hardware.nodes, *asked.bytes); }));
}

}  // namespace

machine_survey survey_machine(const setting& settings, const machine_request& asked,
                              const registry& types) {
  const auto [hardware, slots] = find_machine(settings, types);
  const setting* seed = settings.find("seed");
  const topology& nodes = *hardware.nodes;
  std::vector<node_id> way;
  if (!asked.route_ends.empty()) {
    const node_id source = find_node(nodes, asked.route_ends[0]);
    way = route(nodes, source, find_node(nodes, asked.route_ends[1]));
  }
  const std::optional<traffic> sent =
      find_traffic(hardware, seed != nullptr ? seed->as_integer({.min = 0}) : 1, asked, way);
  const distances apart = nodes.measure();
  json figures = as_json(nodes, apart);
  std::vector<fact> facts{{"machine", describe(nodes)},
                          {"links", with_commas(links(nodes).size())},
                          {"diameter", counted(apart.diameter, "hop")},
                          {"mean hops", fmt::format("{:.4g}", apart.mean_hops)},
                          {"host", "at " + nodes.label(nodes.host_node())}};
  if (slots) {
    figures["slots"] = slots_json(*slots);
    facts.push_back(describe(*slots));
  }
  if (!way.empty()) {
    figures["route"] = way;
    facts.push_back({"route", describe_route(nodes, way)});
  }
  if (sent) {
    figures["traffic"] = traffic_json(*sent);
    std::ranges::move(describe(*sent, nodes), std::back_inserter(facts));
  }
  return {std::move(figures), std::move(facts)};
}

}  // namespace ganglion::frontend
