#include "report/spike_figures.hpp"

#include <cmath>

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion::frontend {

namespace {

constexpr std::size_t spiking_layers_max = 12;
constexpr std::size_t raster_neurons_max = 200;
constexpr std::size_t raster_points_max = 10'000;
constexpr std::size_t time_bins_max = 512;
constexpr double bins_in_a_decade = 10;

}  // namespace

spike_figures::spike_figures(const run_view& run, raster_of kept)
    : kept_(kept),
      dt_(run.net().time_step()),
      first_step_(run.steps()),
      raster_start_(static_cast<double>(first_step_) * dt_) {
  std::size_t units = 0;
  for (const layer& each : std::span(run.net().layers())
                               .first(std::min(run.net().layers().size(), spiking_layers_max))) {
    layers_.push_back(
        {each.name, each.unit_count(), {}, std::vector<std::uint64_t>(time_bins_max)});
    units += each.size;
  }
  raster_spacing_ = units / raster_neurons_max + 1;
}

void spike_figures::count(layer_record& own, std::uint64_t step) {
  const std::uint64_t offset = std::max(step, first_step_ + 1) - first_step_ - 1;
  for (; offset / bin_steps_ >= time_bins_max; bin_steps_ *= 2) {
    for (layer_record& each : layers_) {
      for (std::size_t bin = 1; bin < time_bins_max; ++bin) {
        each.counts[bin / 2] += std::exchange(each.counts[bin], 0);
      }
    }
  }
  own.counts[offset / bin_steps_] += step > 0 ? 1 : 0;
}

void spike_figures::add_to_raster(layer_record& own, figure::point spike) {
  if (raster_points_ >= raster_points_max && kept_ == raster_of::latest_spikes) {
    raster_start_ = (raster_start_ + spike.x) / 2;
    for (layer_record& each : layers_) {
      raster_points_ -= std::erase_if(
          each.raster, [&](const figure::point& old) { return old.x <= raster_start_; });
    }
    is_raster_whole_ = false;
  }
  if (raster_points_ < raster_points_max) {
    own.raster.push_back(spike);
    ++raster_points_;
  } else {
    is_raster_whole_ = false;
  }
}

void spike_figures::add(std::span<const spike_event> events) {
  for (const spike_event& each : events) {
    if (index_of(each.layer) >= layers_.size()) {
      continue;
    }
    layer_record& own = layers_[index_of(each.layer)];
    count(own, each.step);
    const auto step = static_cast<std::int64_t>(each.step);
    if (each.member % raster_spacing_ == 0) {
      add_to_raster(own, {static_cast<double>(step) * dt_, static_cast<double>(each.unit)});
    }
    last_spikes_.resize(std::max(last_spikes_.size(), index_of(each.unit) + 1), -1);
    if (const std::int64_t last = std::exchange(last_spikes_[index_of(each.unit)], step);
        last >= 0 && last < step) {
      ++own.intervals[static_cast<int>(
          std::lround(bins_in_a_decade * std::log10(static_cast<double>(step - last) * dt_)))];
    }
  }
}

titled_figure spike_figures::draw_rates(std::uint64_t last_step) const {
  figure::chart rates{"time (ms)", "rate (Hz)"};
  const std::uint64_t steps = last_step - first_step_;
  for (const layer_record& own : layers_) {
    auto& points = rates.series.emplace_back(figure::series{own.name}).points;
    for (std::uint64_t bin = 0, first = 0; first < steps && bin < time_bins_max;
         ++bin, first += bin_steps_) {
      const double ms = static_cast<double>(std::min(bin_steps_, steps - first)) * dt_;
      points.push_back(
          {static_cast<double>(first_step_ + first) * dt_ + ms / 2,
           static_cast<double>(own.counts[bin]) * 1000 / ms / static_cast<double>(own.size)});
    }
  }
  return {"Rates",
          fmt::format("The mean over each layer's neurons, in bins of {:g} ms.",
                      static_cast<double>(bin_steps_) * dt_),
          std::move(rates)};
}

titled_figure spike_figures::draw_intervals() const {
  figure::chart spread{"interval (log10 of ms)", "share of the intervals"};
  for (const layer_record& own : layers_) {
    double total = 0;
    for (const auto& bin : own.intervals) {
      total += static_cast<double>(bin.second);
    }
    auto& points = spread.series.emplace_back(figure::series{own.name}).points;
    for (const auto& [bin, count] : own.intervals) {
      points.push_back({bin / bins_in_a_decade, static_cast<double>(count) / total});
    }
  }
  return {"Intervals", "From one spike of a neuron to its next, in ten bins to a decade.",
          std::move(spread)};
}

titled_figure spike_figures::draw_raster() const {
  figure::chart raster{"time (ms)", "unit", {}, true};
  for (const layer_record& own : layers_) {
    raster.series.push_back({own.name, own.raster});
  }
  const std::string which =
      is_raster_whole_
          ? "Each spike"
          : fmt::format("The {} {}", kept_ == raster_of::first_spikes ? "first" : "latest",
                        counted(raster_points_, "spike"));
  return {"Spikes",
          fmt::format("{} of {}.", which,
                      raster_spacing_ > 1 ? fmt::format("one neuron in {}", raster_spacing_)
                                          : "each neuron"),
          std::move(raster)};
}

std::vector<titled_figure> spike_figures::draw(std::uint64_t last_step) const {
  if (layers_.empty()) {
    return {};
  }
  std::vector<titled_figure> figures{draw_raster(), draw_rates(last_step)};
  if (std::ranges::any_of(layers_,
                          [](const layer_record& own) { return !own.intervals.empty(); })) {
    figures.push_back(draw_intervals());
  }
  return figures;
}

}  // namespace ganglion::frontend
