#include "report/sweep_report.hpp"

#include "output/settings.hpp"

namespace ganglion::frontend {

json sweep_report(const report_origin& origin, const sweep_table& table,
                  const std::vector<std::string>& notes) {
  const sweep_plan& plan = table.plan();
  json axes = json::array();
  for (const sweep_axis& axis : plan.axes()) {
    json labels = json::array();
    for (const sweep_axis::choice& each : axis.choices) {
      const json value = setting_json(each.label);
      labels.push_back(value.is_number() ? value : json(label_text(each.label)));
    }
    axes.push_back({{"name", axis.name}, {"labels", std::move(labels)}});
  }
  json points = table.as_json()["points"];
  for (std::size_t index = 0; index < points.size(); ++index) {
    json& point = points[index];
    point.erase("values");
    if (point.contains("result")) {
      point["result"] = without_settings(std::move(point["result"]));
    }
    for (std::size_t axis = 0; axis < plan.axes().size(); ++axis) {
      point["choices"].push_back(plan.choice_at(index, axis));
    }
  }
  json report = start_report("sweep", origin, table.shared_settings(), notes);
  report["planned"] = plan.point_count();
  report["axes"] = std::move(axes);
  report["keys"] = table.keys();
  report["shown"] = table.shown();
  report["points"] = std::move(points);
  return report;
}

}  // namespace ganglion::frontend
