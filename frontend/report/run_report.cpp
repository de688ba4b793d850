#include "report/run_report.hpp"

#include "output/result.hpp"
#include "report/figure_data.hpp"
#include "report/machine_data.hpp"

namespace ganglion::frontend {

namespace {

json energy_json(const experiment& trial, const std::optional<bill>& cost) {
  json parts = json::array();
  if (!cost || cost->joules == 0) {
    return parts;
  }
  const costs& prices = trial.hardware().costs.value();
  double bytes = 0;
  for (const link_traffic& used : cost->links) {
    bytes += static_cast<double>(used.bytes);
  }
  parts.push_back({trial.size().is_spiking ? "synaptic events" : "multiply-adds",
                   static_cast<double>(cost->operations) * prices.operation_energy});
  parts.push_back({"updates", static_cast<double>(cost->updates) * prices.update_energy});
  parts.push_back({"links", bytes * prices.hop_energy});
  return parts;
}

}  // namespace

void run_report::on_start(run_view& run) {
  leads_ = lead_record(run.nodes().pe_count());
  if (draws_spikes_) {
    spikes_ = spike_figures(run, spike_figures::raster_of::first_spikes);
  }
}

void run_report::note_layout(const network& net, const placement& placed) {
  net_ = net_json(net, placed);
}

json run_report::as_json(const report_origin& origin, const experiment& trial,
                         const experiment_result& result) const {
  json figures = figures_json(spikes_.draw(result.steps));
  std::ranges::move(figures_json(result.findings.figures), std::back_inserter(figures));
  std::vector<std::string> notes = trial.notes();
  std::ranges::copy(result.notes, std::back_inserter(notes));
  json summary = brief_result(result_json(trial, result));
  const auto& results = result.findings.results;
  const auto score = std::ranges::find_if(results, &finding::is_score);
  const topology& nodes = *trial.hardware().nodes;

  json report = start_report("run", origin, summary["experiment"], notes);
  report["result"] = without_settings(std::move(summary));
  report["score"] = score != results.end() ? score->name : "";
  report["facts"] = facts_json(summarise(trial, result));
  report["figures"] = std::move(figures);
  report["net"] = net_;
  report["machine"] = machine_json(nodes);
  report["traffic"] = load_json(result.traffic, nodes);
  report["energy"] = energy_json(trial, result.traffic.cost);
  report["leads"] =
      result.timing.lets_units_run_ahead() && !leads_.empty() ? leads_.as_json() : json();
  report["slots"] = result.slots ? paths_json(*result.slots) : json();
  return report;
}

}  // namespace ganglion::frontend
