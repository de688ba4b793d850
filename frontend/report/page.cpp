#include "report/page.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "output/result.hpp"
#include "output/settings.hpp"
#include "output/traffic.hpp"
#include "report/figures.hpp"
#include "report/frame.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t listed_max = 16;

std::string draw_busiest_pes(const bill& cost, const topology& nodes) {
  std::vector<pe_use> pes = cost.pes;
  std::ranges::stable_sort(pes, {}, [](const pe_use& used) { return used.seconds.waiting; });
  pes.resize(std::min(pes.size(), listed_max));
  bars shown{{"computing", "sending", "waiting"}};
  for (const auto& [pe, seconds] : pes) {
    shown.rows.push_back({nodes.label(pe),
                          {seconds.computing, seconds.sending, seconds.waiting},
                          quantity(seconds.computing + seconds.sending, "s")});
  }
  return framed("Busiest PEs", "How they spent the simulated time, and how long they were at work.",
                draw(shown), false);
}

std::string draw_energy(const bill& cost, const costs& prices, bool is_spiking) {
  double bytes = 0;
  for (const link_traffic& used : cost.links) {
    bytes += static_cast<double>(used.bytes);
  }
  bars shown{.full = cost.joules};
  for (const auto& [name, joules] :
       {std::pair(is_spiking ? "synaptic events" : "multiply-adds",
                  static_cast<double>(cost.operations) * prices.operation_energy),
        std::pair("updates", static_cast<double>(cost.updates) * prices.update_energy),
        std::pair("links", bytes * prices.hop_energy)}) {
    shown.rows.push_back({name, {joules}, quantity(joules, "J")});
  }
  return framed("Energy", "What it went on.", draw(shown), false);
}

std::string draw_busiest_links(const bill& cost) {
  std::vector<link_traffic> links = cost.links;
  std::ranges::stable_sort(links, std::greater(), &link_traffic::busy_seconds);
  links.resize(std::min(links.size(), listed_max));
  bars shown{.full = 1};
  for (const link_traffic& used : links) {
    shown.rows.push_back({fmt::format("{} to {}", index_of(used.from), index_of(used.to)),
                          {use_of(used, cost)},
                          fmt::format("{:.3g}%", 100 * use_of(used, cost))});
  }
  return framed("Busiest links", "The share of the simulated time in which each carried a packet.",
                draw(shown), false);
}

}  // namespace

std::string report_page(const std::string& title, const experiment& trial,
                        const experiment_result& result) {
  std::vector<fact> facts = summarise(trial, result);
  for (const auto& notes : {trial.notes(), result.notes}) {
    for (const std::string& note : notes) {
      facts.push_back({"note", note});
    }
  }
  std::string figures;
  for (const titled_figure& shown : result.findings.figures) {
    figures += framed(shown.title, shown.caption,
                      std::visit([](const auto& kind) { return draw(kind); }, shown.figure),
                      std::holds_alternative<figure::pictures>(shown.figure) ||
                          std::holds_alternative<figure::confusion>(shown.figure) ||
                          std::holds_alternative<figure::graph>(shown.figure));
  }
  const topology& nodes = *trial.hardware().nodes;
  if (const auto& cost = result.traffic.cost) {
    figures += cost->joules > 0
                   ? draw_energy(*cost, trial.hardware().costs.value(), trial.size().is_spiking)
                   : "";
    figures += draw_busiest_pes(*cost, nodes);
    figures += cost->links.empty() ? "" : draw_busiest_links(*cost);
  }
  if (result.slots) {
    figures += framed("Paths",
                      "Squares are PEs and circles are units. Black marks a failed PE or link. A "
                      "path's shade gives the slot in which it starts.",
                      draw(nodes, *result.slots, trial.net()), true);
  }
  figures +=
      framed("Machine",
             "Circles are PEs, red if they have failed, and squares are controllers. A link's "
             "shade gives the bytes that crossed it, both ways. Dashed links carried nothing.",
             draw(nodes, result.traffic), true);
  return html_page(title, facts, brief_json(trial.settings_in_force()), figures);
}

}  // namespace ganglion::frontend
