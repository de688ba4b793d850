#pragma once

// The frames of the monitor. docs/viewer.md has their keys.

#include <ganglion/experiment.hpp>

#include "output/json.hpp"
#include "report/lead_record.hpp"
#include "report/spike_figures.hpp"

namespace ganglion::frontend {

/// Learning curves, which keep a few hundred evenly spread points each, and always the last.
class curve_book {
public:
  void add(const curve_value& point);
  bool empty() const { return curves_.empty(); }
  json as_json() const;

private:
  struct curve {
    std::vector<std::pair<std::uint64_t, double>> points;
    std::uint64_t heard = 0;
    std::uint64_t stride = 1;
    std::pair<std::uint64_t, double> last;
  };

  std::map<std::string, curve, std::less<>> curves_;
};

/// Keeps what happens between two frames, and makes the next.
class frame_maker {
public:
  /// `trial` must outlive it.
  explicit frame_maker(const experiment& trial) : trial_(&trial) {}

  /// What is recent counts from here.
  void start(run_view& run);
  /// Spikes cost time to record, so they are followed only while somebody looks.
  void follow_spikes(const run_view& run, bool is_wanted);
  bool wants_spikes() const { return spikes_.has_value(); }

  void add(const curve_value& point) { curves_.add(point); }
  void add(const lead_event& event) { leads_.add(event); }
  void add(std::span<const spike_event> events) { spikes_.value().add(events); }

  void fill(json& frame, run_view& run);

private:
  /// Each of the first few layers as a map of its main output, in the first lane.
  std::vector<titled_figure> draw_layers(run_view& run);

  const experiment* trial_;
  curve_book curves_;
  curve_book mean_outputs_;
  lead_record leads_;
  std::optional<spike_figures> spikes_;
  // As of the last frame that had new steps.
  traffic sent_;
  std::uint64_t step_ = 0;
  json recent_;
  json recent_leads_;
};

}  // namespace ganglion::frontend
