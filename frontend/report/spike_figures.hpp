#pragma once

#include <ganglion/findings.hpp>
#include <ganglion/observer.hpp>

namespace ganglion::frontend {

/// Keeps what the viewer shows of a run's spikes, in memory that does not grow with their number.
class spike_figures {
public:
  enum class raster_of { first_spikes, latest_spikes };

  spike_figures() = default;
  /// For the steps from the present one on.
  spike_figures(const run_view& run, raster_of kept);

  void add(std::span<const spike_event> events);
  /// A raster, the rates over time, and the spread of the intervals.
  std::vector<titled_figure> draw(std::uint64_t last_step) const;

private:
  struct layer_record {
    std::string name;
    std::size_t size;
    std::vector<figure::point> raster;
    std::vector<std::uint64_t> counts;       ///< By bin of time.
    std::map<int, std::uint64_t> intervals;  ///< By bin of their logarithm.
  };

  void count(layer_record& own, std::uint64_t step);
  void add_to_raster(layer_record& own, figure::point spike);
  titled_figure draw_raster() const;
  titled_figure draw_rates(std::uint64_t last_step) const;
  titled_figure draw_intervals() const;

  raster_of kept_ = raster_of::first_spikes;
  double dt_ = 0;
  std::uint64_t first_step_ = 0;
  std::vector<layer_record> layers_;
  std::size_t raster_spacing_ = 1;  ///< From one neuron that it shows to the next.
  std::size_t raster_points_ = 0;
  double raster_start_ = 0;  ///< In ms.
  bool is_raster_whole_ = true;
  std::uint64_t bin_steps_ = 1;
  std::vector<std::int64_t> last_spikes_;  ///< By unit. -1 before the first.
};

}  // namespace ganglion::frontend
