#pragma once

#include <ganglion/findings.hpp>
#include <ganglion/observer.hpp>

namespace ganglion::frontend {

/// Keeps what a report shows of a run's spikes, in memory that does not grow with their number.
class spike_figures final : public observer {
public:
  bool wants_spikes() const override { return true; }
  void on_start(run_view& run) override;
  void on_spikes(std::span<const spike_event> events) override;

  /// Puts a raster, the rates over time, and the spread of the intervals before the other figures.
  void add_to(findings& found, std::uint64_t last_step) {
    last_step_ = last_step;
    const std::vector<titled_figure> drawn = draw();
    found.figures.insert(found.figures.begin(), drawn.begin(), drawn.end());
  }

private:
  std::vector<titled_figure> draw() const;

  struct layer_record {
    std::string name;
    std::size_t size;
    std::vector<figure::point> raster;
    std::vector<std::uint64_t> counts;       ///< By bin of time.
    std::map<int, std::uint64_t> intervals;  ///< By bin of their logarithm.
  };

  void count(layer_record& own, std::uint64_t step);
  titled_figure draw_rates() const;
  titled_figure draw_intervals() const;

  double dt_ = 0;
  std::uint64_t first_step_ = 0;
  std::uint64_t last_step_ = 0;
  std::vector<layer_record> layers_;
  std::size_t raster_spacing_ = 1;  ///< From one neuron that it shows to the next.
  std::size_t raster_points_ = 0;
  std::uint64_t bin_steps_ = 1;
  std::vector<std::int64_t> last_spikes_;  ///< By unit. -1 before the first.
};

}  // namespace ganglion::frontend
