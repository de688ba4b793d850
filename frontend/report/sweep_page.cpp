#include "report/sweep_page.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include <ganglion/detail/wording.hpp>

#include "report/figures.hpp"
#include "report/frame.hpp"
#include "report/markup.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t series_max = 12;

/// One figure against one axis: the first, unless that is the seed. Each combination of the other
/// axes is a series, and seeds are averaged.
class sweep_plot {
public:
  sweep_plot(const sweep_table& table, std::string key)
      : axes_(&table.plan().axes()),
        key_(std::move(key)),
        along_(axes_->size() > 1 && axes_->front().name == "seed" ? 1 : 0) {
    for (std::size_t point = 0; point < table.size(); ++point) {
      const json value = table.figure(point, key_);
      if (value.is_boolean() || (value.is_number() && std::isfinite(value.get<double>()))) {
        add(table.plan(), point,
            value.is_boolean() ? (value == true ? 1 : 0) : value.get<double>());
      }
    }
  }

  std::string as_html() const {
    if (names_.empty()) {
      return "";
    }
    const bool is_numeric = std::ranges::all_of(choices(), [](const sweep_axis::choice& each) {
      return each.label.is_number() && std::isfinite(static_cast<float>(each.label.as_any_real()));
    });
    const std::string caption =
        fmt::format("Against {}.{}{}", (*axes_)[along_].name,
                    has_means_ ? " The mean over the seeds that gave a value." : "",
                    has_more_series_ ? fmt::format(" The first {} series.", series_max) : "");
    return framed(key_, caption, is_numeric ? draw(as_chart()) : draw(as_bars()), false);
  }

private:
  struct mean {
    double sum = 0;
    double count = 0;

    double value() const { return sum / count; }
  };

  const std::vector<sweep_axis::choice>& choices() const { return (*axes_)[along_].choices; }

  void add(const sweep_plan& plan, std::size_t point, double value) {
    std::string name;
    for (std::size_t axis = 0; axis < axes_->size(); ++axis) {
      if (axis != along_ && (*axes_)[axis].name != "seed") {
        name += fmt::format("{}{} = {}", name.empty() ? "" : ", ", (*axes_)[axis].name,
                            label_text(plan.label_at(point, axis)));
      }
    }
    const std::size_t series = std::ranges::find(names_, name) - names_.begin();
    if (series == series_max) {
      has_more_series_ = true;
      return;
    }
    if (series == names_.size()) {
      names_.push_back(name);
    }
    mean& so_far = means_[{series, plan.choice_at(point, along_)}];
    so_far = {so_far.sum + value, so_far.count + 1};
    has_means_ |= so_far.count > 1;
  }

  figure::chart as_chart() const {
    figure::chart chart{(*axes_)[along_].name, key_.substr(key_.rfind('.') + 1)};
    for (const std::string& name : names_) {
      chart.series.push_back({name.empty() ? chart.y_name : name});
    }
    for (const auto& [place, values] : means_) {
      chart.series[place.first].points.push_back(
          {choices()[place.second].label.as_any_real(), values.value()});
    }
    for (figure::series& line : chart.series) {
      std::ranges::stable_sort(line.points, {}, &figure::point::x);
    }
    return chart;
  }

  bars as_bars() const {
    bars shown{names_.front().empty() ? std::vector<std::string>() : names_};
    for (const auto& [place, values] : means_) {
      std::vector<double> parts(place.first);  // Empty ones, so that it gets its series' colour.
      parts.push_back(values.value());
      shown.rows.push_back({label_text(choices()[place.second].label), std::move(parts),
                            fmt::format("{:.4g}", values.value())});
    }
    return shown;
  }

  const std::vector<sweep_axis>* axes_;
  std::string key_;
  std::size_t along_;
  std::vector<std::string> names_;                             ///< Of the series.
  std::map<std::pair<std::size_t, std::size_t>, mean> means_;  ///< By series and choice.
  bool has_means_ = false;
  bool has_more_series_ = false;
};

}  // namespace

std::string sweep_page(const std::string& title, const sweep_table& table) {
  std::vector<fact> facts{{"points", fmt::format("{} of {}", with_commas(table.size()),
                                                 with_commas(table.plan().point_count()))}};
  for (const sweep_axis& axis : table.plan().axes()) {
    facts.push_back({axis.name, counted(axis.choices.size(), "value")});
  }
  std::string figures;
  for (const std::string& key : table.shown()) {
    figures += sweep_plot(table, key).as_html();
  }
  std::string rows;
  for (const auto& cells : table.as_cells()) {
    const auto* tag = rows.empty() ? "th" : "td";
    rows += "\n<tr>";
    for (const std::string& cell : cells) {
      rows += fmt::format("<{}><bdi>{}</bdi>", tag, escape(cell));
    }
  }
  return html_page(title, facts, table.shared_settings(), figures,
                   fmt::format("<div class=\"points\"><table>{}</table></div>\n", rows));
}

}  // namespace ganglion::frontend
