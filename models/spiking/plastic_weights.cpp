#include "spiking/plastic_weights.hpp"

#include <numeric>

#include <fmt/format.h>

namespace ganglion {

namespace {

/// Appends a projection's rows.
void add_weights(host& net, projection_id id, std::vector<float>& rows) {
  const connection_list all = net.simulation().list_connections(id);
  const channel::any& source = net.net().at(net.net().at(id).source);
  std::vector<std::size_t> places(net.net().at(std::get<channel::output>(source).layer).size + 1);
  places[0] = rows.size() / 3;
  for (const std::uint32_t each : all.sources) {
    ++places[each + 1];
  }
  std::partial_sum(places.begin(), places.end(), places.begin());
  rows.resize(3 * places.back());
  for (std::size_t index = 0; index < all.weights.size(); ++index) {
    std::ranges::copy(std::array{static_cast<float>(all.sources[index]),
                                 static_cast<float>(all.targets[index]), all.weights[index]},
                      &rows[3 * places[all.sources[index]]++]);
  }
}

}  // namespace

std::vector<named_array> gather_plastic_weights(host& net, const built_net& built) {
  std::vector<named_array> arrays;
  for (std::size_t table = 0; table < built.projections_by_table.size(); ++table) {
    const auto [first, end] = built.projections_by_table[table];
    if (std::holds_alternative<std::monostate>(net.net().projections()[first].plasticity)) {
      continue;
    }
    std::vector<float> rows;
    for (std::size_t index = first; index < end; ++index) {
      add_weights(net, id_at<projection_id>(index), rows);
    }
    arrays.push_back({fmt::format("weights_{}", table + 1), {rows.size() / 3, 3}, std::move(rows)});
  }
  return arrays;
}

titled_figure draw_weight_spread(std::span<const named_array> arrays) {
  constexpr std::size_t bins = 20;
  figure::chart spread{"weight", "share of the synapses"};
  for (const named_array& rows : arrays) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (std::size_t at = 2; at < rows.values.size(); at += 3) {
      least = std::min<double>(least, rows.values[at]);
      most = std::max<double>(most, rows.values[at]);
    }
    const double width = (most - least) / bins;
    std::vector<figure::point> points(rows.values.empty() ? 0 : width > 0 ? bins : 1);
    for (std::size_t at = 2; at < rows.values.size(); at += 3) {
      const auto bin = width > 0 ? static_cast<std::size_t>((rows.values[at] - least) / width) : 0;
      points[std::min(bin, bins - 1)].y += 1 / static_cast<double>(rows.shape[0]);
    }
    for (std::size_t bin = 0; bin < points.size(); ++bin) {
      points[bin].x = least + (static_cast<double>(bin) + 0.5) * width;
    }
    spread.series.push_back({rows.name, std::move(points)});
  }
  return {"Plastic weights", fmt::format("At the end of the run, in {} bins.", bins),
          std::move(spread)};
}

}  // namespace ganglion
