#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "report/figures.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

/// Maps values to a stretch of the drawing, with ticks at round numbers.
class axis {
public:
  axis(const value_range& values, double start, double end) : start_(start), end_(end) {
    const double span = values.greatest > values.least ? values.greatest - values.least
                                                       : std::max(1.0, std::fabs(values.least));
    const double power = std::pow(10, std::floor(std::log10(span / 5)));
    for (const double multiple : {10, 5, 2, 1}) {
      step_ = span / (multiple * power) <= 6 ? multiple * power : step_;
    }
    first_ = std::floor(values.least / step_);
    steps_ = std::max(1, static_cast<int>(std::ceil(values.greatest / step_) - first_));
  }

  double place(double value) const {
    return std::lerp(start_, end_, (value / step_ - first_) / steps_);
  }

  /// Joins what `draw_tick(place, label)` gives for each tick.
  template <class DrawTick>
  std::string ticks(DrawTick draw_tick) const {
    std::string svg;
    for (int index = 0; index <= steps_; ++index) {
      const double value = (first_ + index) * step_;
      svg += draw_tick(place(value), fmt::format("{:.6g}", value));
    }
    return svg;
  }

private:
  double start_;
  double end_;
  double step_ = 1;
  double first_;
  int steps_;
};

value_range range_of(const figure::chart& shown, double figure::point::*coordinate) {
  std::vector<float> values;
  for (const auto& series : shown.series) {
    for (const figure::point& point : series.points) {
      values.push_back(static_cast<float>(point.*coordinate));
    }
  }
  return value_range(values);
}

}  // namespace

std::string draw(const figure::chart& shown) {
  const axis x(range_of(shown, &figure::point::x), 58, 325);
  const axis y(range_of(shown, &figure::point::y), 215, 10);
  std::string svg = x.ticks([](double at, const std::string& label) {
    return fmt::format(
        R"(<path class="grid" d="M{0:.1f} 10V215"/><text x="{0:.1f}" y="228">{1}</text>)", at,
        label);
  }) + y.ticks([](double at, const std::string& label) {
    return fmt::format(
        R"(<path class="grid" d="M58 {0:.1f}H325"/><text class="end" x="53" y="{0:.1f}">{1}</text>)",
        at, label);
  });
  std::string key;
  for (std::size_t index = 0; index < shown.series.size(); ++index) {
    const auto& points = shown.series[index].points;
    const bool as_dots = shown.is_scatter || points.size() == 1;
    std::string path;
    for (const figure::point& point : points) {
      if (std::isfinite(static_cast<float>(point.y))) {
        path += fmt::format("{}{:.1f} {:.1f}{}", as_dots || path.empty() ? 'M' : 'L',
                            x.place(point.x), y.place(point.y), as_dots ? "h0" : "");
      }
    }
    svg += fmt::format(R"(<path d="{}" stroke="{}" stroke-width="{}"/>)", path,
                       category(index).css(), as_dots ? 4 : 2);
    key += swatch(category(index), shown.series[index].name);
  }
  return fmt::format(
      R"svg(<svg class="chart" viewBox="0 0 345 255">{}<text x="191" y="246">{}</text>)svg"
      R"svg(<text transform="translate(8 112) rotate(-90)">{}</text></svg><p class="key">{}</p>)svg",
      svg, escape(shown.x_name), escape(shown.y_name), key);
}

std::string draw(const bars& shown) {
  double full = shown.full;
  for (const bars::row& row : shown.rows) {
    full = std::max(full, std::fabs(std::reduce(row.parts.begin(), row.parts.end())));
  }
  std::string html;
  for (const bars::row& row : shown.rows) {
    html += fmt::format("<bdi>{}</bdi><div>", escape(row.name));
    for (std::size_t part = 0; part < row.parts.size() && full > 0; ++part) {
      html += fmt::format(R"(<i style="width:{:.2f}%;background:{}"></i>)",
                          100 * std::fabs(row.parts[part]) / full, category(part).css());
    }
    html += fmt::format("</div><b>{}</b>\n", escape(row.amount));
  }
  std::string key;
  for (std::size_t part = 0; part < shown.part_names.size(); ++part) {
    key += swatch(category(part), shown.part_names[part]);
  }
  return fmt::format(R"(<div class="bars">{}</div><p class="key">{}</p>)", html, key);
}

std::string draw(const figure::confusion& shown) {
  const std::size_t classes = shown.names.size();
  std::string html = R"(<div class="confusion"><table><tr><td>)";
  for (const std::string& name : shown.names) {
    html += fmt::format("<th><bdi>{}</bdi>", escape(name));
  }
  for (std::size_t truth = 0; truth < classes; ++truth) {
    const auto counts = std::span(shown.counts).subspan(truth * classes, classes);
    const auto total = static_cast<double>(std::reduce(counts.begin(), counts.end()));
    html += fmt::format("\n<tr><th><bdi>{}</bdi>", escape(shown.names[truth]));
    for (const std::size_t count : counts) {
      const double share = static_cast<double>(count) / total;
      html += count == 0 ? "<td>"
                         : fmt::format(R"(<td style="background:{}{}">{})", shade(share).css(),
                                       share > 0.55 ? ";color:#fff" : "", count);
    }
  }
  return html + "</table></div>";
}

}  // namespace ganglion::frontend
