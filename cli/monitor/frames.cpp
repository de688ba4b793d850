#include "monitor/frames.hpp"

#include <ganglion/detail/routes.hpp>

#include "output/layer_shape.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t framed_nodes_max = 1024;
constexpr std::size_t framed_layers_max = 12;
constexpr std::size_t map_side_max = 128;
constexpr std::size_t framed_curves_max = 16;
constexpr std::size_t kept_points_max = 400;

/// A larger layer is sampled, at every so many rows and columns.
json map_json(const layer& units, const field_values& outputs) {
  const std::size_t given_cols = picture_cols(units);
  const std::size_t cols =
      given_cols != 0
          ? given_cols
          : static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(units.size))));
  const std::size_t rows = (units.size + cols - 1) / cols;
  const auto gap = [](std::size_t side) { return (side + map_side_max - 1) / map_side_max; };
  std::vector<float> cells;
  for (std::size_t row = 0; row < rows; row += gap(rows)) {
    for (std::size_t col = 0; col < cols; col += gap(cols)) {
      const std::size_t member = row * cols + col;
      const bool is_there =
          member < units.size && outputs.row_starts[member] < outputs.row_starts[member + 1];
      cells.push_back(is_there ? outputs.as<float>()[outputs.row_starts[member]] : NAN);
    }
  }
  const value_range range(cells);
  std::vector<int> shades;
  double sum = 0;
  double count = 0;
  for (const float cell : cells) {
    const bool is_number = std::isfinite(cell);
    shades.push_back(is_number ? static_cast<int>(std::lround(255 * range.share(cell))) : -1);
    sum += is_number ? cell : 0;
    count += is_number ? 1 : 0;
  }
  return {{"name", units.name},
          {"units", units.unit_count()},
          {"least", range.least},
          {"greatest", range.greatest},
          {"mean", count > 0 ? sum / count : 0},
          {"cols", (cols + gap(cols) - 1) / gap(cols)},
          {"shades", shades}};
}

}  // namespace

json machine_json(const topology& nodes) {
  json places = json::array();
  json wires = json::array();
  if (nodes.node_count() <= framed_nodes_max) {
    for (std::size_t index = 0; index < nodes.node_count(); ++index) {
      const position at = nodes.locate(id_at<node_id>(index));
      places.push_back(
          {{"x", at.x}, {"y", at.y}, {"failed", nodes.has_failed(id_at<node_id>(index))}});
    }
    for (const link each : links(nodes)) {
      wires.push_back({index_of(each.low), index_of(each.high)});
    }
  }
  return {{"name", nodes.name()}, {"pes", nodes.pe_count()}, {"nodes", places}, {"links", wires}};
}

json traffic_json(run_view& run) {
  const traffic sent = run.traffic();
  json used = json::array();
  if (run.nodes().node_count() <= framed_nodes_max) {
    for (const link_traffic& each : sent.links) {
      used.push_back({index_of(each.from), index_of(each.to), each.bytes});
    }
  }
  return {{"packets", sent.packets}, {"hops", sent.hops}, {"bytes", sent.bytes}, {"links", used}};
}

json layers_json(run_view& run) {
  json maps = json::array();
  for (std::size_t index = 0; index < run.net().layers().size() && maps.size() < framed_layers_max;
       ++index) {
    const auto id = id_at<layer_id>(index);
    if (const auto field = run.definition(id).main_output();
        field && run.net().at(id).unit_count() > 0) {
      maps.push_back(map_json(run.net().at(id), run.gather(id, *field)));
      maps.back()["field"] = *field;
    }
  }
  return maps;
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
