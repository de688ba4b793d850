#pragma once

#include <ganglion/experiment.hpp>

#include "report/lead_record.hpp"
#include "report/page.hpp"
#include "report/spike_figures.hpp"

namespace ganglion::frontend {

/// Watches a run for what its report shows and its result does not hold.
class run_report final : public observer {
public:
  explicit run_report(bool draws_spikes) : draws_spikes_(draws_spikes) {}

  bool wants_spikes() const override { return draws_spikes_; }
  void on_start(run_view& run) override;
  void on_spikes(std::span<const spike_event> events) override { spikes_.add(events); }
  void on_lead(const lead_event& event) override { leads_.add(event); }
  void on_end(run_view& run) override { note_layout(run.net(), run.placement()); }

  /// For a report of a run that has not ended.
  void note_layout(const network& net, const placement& placed);
  json as_json(const report_origin& origin, const experiment& trial,
               const experiment_result& result) const;

private:
  bool draws_spikes_;
  spike_figures spikes_;
  lead_record leads_;
  json net_;
};

}  // namespace ganglion::frontend
