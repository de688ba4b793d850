#include "monitor/frames.hpp"

#include <fmt/format.h>

#include <utility>

#include <ganglion/detail/wording.hpp>

#include "output/net_parts.hpp"
#include "report/figure_data.hpp"
#include "report/machine_data.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t framed_layers_max = 12;
constexpr std::size_t map_side_max = 128;
constexpr std::size_t framed_curves_max = 16;
constexpr std::size_t kept_points_max = 400;

/// A larger layer is sampled, at every so many rows and columns.
figure::heat_map sample_layer(const layer& units, const field_values& outputs) {
  const std::size_t given_cols = picture_cols(units);
  const std::size_t cols =
      given_cols != 0
          ? given_cols
          : static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(units.size))));
  const std::size_t rows = (units.size + cols - 1) / cols;
  const auto gap = [](std::size_t side) { return (side + map_side_max - 1) / map_side_max; };
  figure::heat_map map{{(rows - 1) / gap(rows) + 1, (cols - 1) / gap(cols) + 1}};
  for (std::size_t row = 0; row < rows; row += gap(rows)) {
    for (std::size_t member = row * cols; member < std::min((row + 1) * cols, units.size);
         member += gap(cols)) {
      const bool is_there = outputs.row_starts[member] < outputs.row_starts[member + 1];
      map.values.push_back(is_there ? outputs.as<float>()[outputs.row_starts[member]] : NAN);
    }
  }
  return map;
}

double mean_of_finite(const std::vector<float>& values) {
  double sum = 0;
  double count = 0;
  for (const float value : values) {
    sum += std::isfinite(value) ? value : 0;
    count += std::isfinite(value) ? 1 : 0;
  }
  return count > 0 ? sum / count : NAN;
}

void subtract_links(std::vector<link_traffic>& links, const std::vector<link_traffic>& before) {
  const auto ends = [](const link_traffic& used) { return std::pair(used.from, used.to); };
  for (link_traffic& used : links) {
    if (const auto old = std::ranges::lower_bound(before, ends(used), {}, ends);
        old != before.end() && ends(*old) == ends(used)) {
      used = {used.from, used.to, used.packets - old->packets, used.bytes - old->bytes,
              used.busy_seconds - old->busy_seconds};
    }
  }
  std::erase_if(links, [](const link_traffic& used) { return used.packets == 0; });
}

/// Only its links and its times.
traffic traffic_since(traffic now, const traffic& before) {
  subtract_links(now.links, before.links);
  if (now.cost && before.cost) {
    now.cost->seconds -= before.cost->seconds;
    subtract_links(now.cost->links, before.cost->links);
    // A PE's last wait is counted up to the end of the steps so far, and may have been work since.
    for (std::size_t index = 0; index < before.cost->pes.size(); ++index) {
      time_split& spent = now.cost->pes[index].seconds;
      spent.computing -= before.cost->pes[index].seconds.computing;
      spent.sending -= before.cost->pes[index].seconds.sending;
      spent.waiting = std::max(0.0, now.cost->seconds - spent.computing - spent.sending);
    }
  }
  return now;
}

}  // namespace

void frame_maker::start(run_view& run) {
  leads_ = lead_record(run.nodes().pe_count());
  sent_ = run.traffic();
  step_ = run.steps();
}

void frame_maker::follow_spikes(const run_view& run, bool is_wanted) {
  if (!is_wanted) {
    spikes_.reset();
  } else if (!spikes_ && trial_->size().is_spiking) {
    spikes_.emplace(run, spike_figures::raster_of::latest_spikes);
  }
}

std::vector<titled_figure> frame_maker::draw_layers(run_view& run) {
  std::vector<titled_figure> maps;
  for (std::size_t index = 0; index < run.net().layers().size() && maps.size() < framed_layers_max;
       ++index) {
    const auto id = id_at<layer_id>(index);
    const layer& units = run.net().at(id);
    if (const auto field = run.definition(id).main_output(); field && units.unit_count() > 0) {
      figure::heat_map map = sample_layer(units, run.gather(id, *field));
      mean_outputs_.add({"mean of " + units.name, run.steps(), mean_of_finite(map.values)});
      maps.push_back({units.name + "." + *field,
                      fmt::format("The present outputs of {}its {}.",
                                  map.values.size() < units.size ? "a sample of " : "",
                                  counted(units.unit_count(), "unit")),
                      std::move(map)});
    }
  }
  return maps;
}

void frame_maker::fill(json& frame, run_view& run) {
  const traffic sent = run.traffic();
  if (run.steps() > step_ || recent_.is_null()) {
    recent_ = load_json(traffic_since(sent, std::exchange(sent_, sent)), run.nodes());
    recent_["after_step"] = std::exchange(step_, run.steps());
    recent_leads_ = std::exchange(leads_, lead_record(run.nodes().pe_count())).as_json();
  }
  std::vector<titled_figure> figures = trial_->driver().preview(run);
  if (spikes_) {
    std::ranges::move(spikes_->draw(run.steps()), std::back_inserter(figures));
  }
  frame["traffic"] = {{"packets", sent.packets}, {"hops", sent.hops}, {"bytes", sent.bytes}};
  frame["recent"] = recent_;
  frame["leads"] = recent_leads_["greatest"];
  frame["staleness"] = recent_leads_["mean_staleness"];
  frame["figures"] = figures_json(figures);
  // The outputs of a spiking layer in one step say less than its raster.
  frame["layers"] =
      figures_json(trial_->size().is_spiking ? std::vector<titled_figure>() : draw_layers(run));
  frame["curves"] = (curves_.empty() ? mean_outputs_ : curves_).as_json();
}

void curve_book::add(const curve_value& point) {
  if (curves_.size() >= framed_curves_max && !curves_.contains(point.name)) {
    return;
  }
  curve& own = curves_[std::string(point.name)];
  own.last = {point.step, point.value};
  if (own.heard++ % own.stride == 0) {
    own.points.push_back(own.last);
  }
  if (own.points.size() > kept_points_max) {
    std::size_t index = 0;
    std::erase_if(own.points, [&](const auto&) { return index++ % 2 == 1; });
    own.stride *= 2;
  }
}

json curve_book::as_json() const {
  json all = json::object();
  for (const auto& [name, own] : curves_) {
    all[name] = own.points;
    if (own.points.back().first != own.last.first) {
      all[name].push_back(own.last);
    }
  }
  return all;
}

}  // namespace ganglion::frontend
