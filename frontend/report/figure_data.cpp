#include "report/figure_data.hpp"

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include <cmath>
#include <span>

namespace ganglion::frontend {

namespace {

// What a browser draws without a long wait.
constexpr std::size_t figure_bytes_max = 16'000'000;
constexpr std::size_t figure_side_max = 32'000;

std::string in_base64(std::span<const std::byte> bytes) {
  namespace iterators = boost::archive::iterators;
  using base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
  const auto* first = reinterpret_cast<const char*>(bytes.data());
  return std::string(base64(first), base64(first + bytes.size())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

/// A cell is `width` by `height` pixels. A figure that is too large is left out.
template <class Contents>
json on_lattice(const char* kind, figure::lattice cells, std::size_t bytes, Contents contents,
                std::size_t width = 1, std::size_t height = 1) {
  const std::size_t across = cells.cols * width * (cells.hexagonal ? 2 : 1);
  if (bytes > figure_bytes_max || std::max(across, cells.rows * height) > figure_side_max) {
    return {{"kind", "omitted"}};
  }
  json made{
      {"kind", kind}, {"rows", cells.rows}, {"cols", cells.cols}, {"hexagonal", cells.hexagonal}};
  made.update(contents());
  return made;
}

json figure_json(const figure::pictures& shown) {
  const auto contents = [&] {
    double least = HUGE_VAL;
    double greatest = -HUGE_VAL;
    for (const double value : shown.values) {
      least = std::isfinite(value) ? std::min(least, value) : least;
      greatest = std::isfinite(value) ? std::max(greatest, value) : greatest;
    }
    const double scale = greatest > least ? 255 / (greatest - least) : 0;
    std::vector<std::byte> levels(shown.values.size());
    std::ranges::transform(shown.values, levels.begin(), [&](double value) {
      return static_cast<std::byte>(std::isfinite(value) ? std::lround((value - least) * scale)
                                                         : 0);
    });
    return json{{"height", shown.height},
                {"width", shown.width},
                {"channels", shown.channels},
                {"least", std::isfinite(least) ? least : 0},
                {"greatest", std::isfinite(greatest) ? greatest : 0},
                {"levels", in_base64(levels)}};
  };
  return on_lattice("pictures", shown.cells, shown.values.size(), contents, shown.width + 1,
                    shown.height + 1);
}

json figure_json(const figure::heat_map& shown) {
  const auto bytes = std::as_bytes(std::span(shown.values));
  return on_lattice("heat", shown.cells, bytes.size(), [&] {
    return json{{"values", in_base64(bytes)}};
  });
}

json figure_json(const figure::label_map& shown) {
  return on_lattice("labels", shown.cells, std::span(shown.labels).size_bytes(), [&] {
    return json{{"names", shown.names}, {"labels", shown.labels}};
  });
}

json figure_json(const figure::chart& shown) {
  json all = json::array();
  for (const figure::series& line : shown.series) {
    json points = json::array();
    for (const figure::point& point : line.points) {
      points.push_back({point.x, point.y});
    }
    all.push_back({{"name", line.name}, {"points", std::move(points)}});
  }
  return {{"kind", "chart"},
          {"x", shown.x_name},
          {"y", shown.y_name},
          {"scatter", shown.is_scatter},
          {"series", std::move(all)}};
}

json figure_json(const figure::confusion& shown) {
  return {{"kind", "confusion"}, {"names", shown.names}, {"counts", shown.counts}};
}

json figure_json(const figure::graph& shown) {
  return {{"kind", "graph"},
          {"names", shown.names},
          {"colours", shown.colours},
          {"edges", shown.edges}};
}

}  // namespace

json figures_json(const std::vector<titled_figure>& figures) {
  json all = json::array();
  for (const titled_figure& each : figures) {
    all.push_back(std::visit([](const auto& kind) { return figure_json(kind); }, each.figure));
    all.back()["title"] = each.title;
    all.back()["caption"] = each.caption;
  }
  return all;
}

}  // namespace ganglion::frontend
