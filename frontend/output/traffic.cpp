#include "output/traffic.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion::frontend {

namespace {

json split_json(const time_split& seconds) {
  return {{"computing_seconds", seconds.computing},
          {"sending_seconds", seconds.sending},
          {"waiting_seconds", seconds.waiting}};
}

json pe_json(const pe_use& used) {
  json result{{"pe", used.pe}};
  result.update(split_json(used.seconds));
  return result;
}

json link_json(const link_traffic& used, const bill& cost) {
  return {{"from", used.from},
          {"to", used.to},
          {"packets", used.packets},
          {"bytes", used.bytes},
          {"use", use_of(used, cost)}};
}

std::string describe_split(const time_split& seconds) {
  return fmt::format("computing {}, sending {}, waiting {}", quantity(seconds.computing, "s"),
                     quantity(seconds.sending, "s"), quantity(seconds.waiting, "s"));
}

}  // namespace

double use_of(const link_traffic& link, const bill& cost) {
  return cost.seconds > 0 ? std::min(1.0, link.busy_seconds / cost.seconds) : 0;
}

json traffic_json(const traffic& sent) {
  json result{{"packets", sent.packets}, {"hops", sent.hops}, {"bytes", sent.bytes}};
  if (!sent.cost) {
    return result;
  }
  const bill& cost = *sent.cost;
  result["simulated_seconds"] = cost.seconds;
  result.update(split_json(cost.mean_split()));
  result["joules"] = cost.joules;
  result["operations"] = cost.operations;
  if (cost.slots > 0) {
    result["slots"] = cost.slots;
  }
  result["busiest_pe"] = pe_json(cost.busiest_pe());
  if (const link_traffic* busiest = cost.busiest_link()) {
    result["busiest_link"] = link_json(*busiest, cost);
  }
  for (const pe_use& used : cost.pes) {
    result["pes"].push_back(pe_json(used));
  }
  result["links"] = json::array();
  for (const link_traffic& used : cost.links) {
    result["links"].push_back(link_json(used, cost));
  }
  return result;
}

std::vector<fact> describe(const traffic& sent, const topology& nodes, bool is_spiking) {
  std::vector<fact> facts{{"traffic", fmt::format("{}, {}, {}", counted(sent.packets, "packet"),
                                                  counted(sent.hops, "hop"),
                                                  byte_size(static_cast<double>(sent.bytes)))}};
  if (!sent.cost) {
    return facts;
  }
  const bill& cost = *sent.cost;
  facts.push_back(
      {"simulated",
       fmt::format("{}, {}{}{}", quantity(cost.seconds, "s"),
                   cost.joules > 0 ? quantity(cost.joules, "J") + ", " : "",
                   counted(cost.operations, is_spiking ? "synaptic event" : "multiply-add"),
                   cost.slots > 0 ? ", " + counted(cost.slots, "slot") : "")});
  facts.push_back({"mean PE", describe_split(cost.mean_split())});
  const pe_use& pe = cost.busiest_pe();
  facts.push_back({"busiest PE", nodes.label(pe.pe) + ": " + describe_split(pe.seconds)});
  if (const link_traffic* link = cost.busiest_link()) {
    facts.push_back({"busiest link",
                     fmt::format("{} to {}: {}, busy {:.3g}% of the time", nodes.label(link->from),
                                 nodes.label(link->to), byte_size(static_cast<double>(link->bytes)),
                                 100 * use_of(*link, cost))});
  }
  return facts;
}

}  // namespace ganglion::frontend
