#include "output/saved_results.hpp"

#include <algorithm>

#include "output/csv.hpp"
#include "output/npy.hpp"
#include "output/result.hpp"
#include "report/page.hpp"

namespace ganglion::cli {

namespace {

named_table list_placement(const std::vector<node_id>& owners) {
  named_table table{"placement", {"unit", "pe"}};
  for (const node_id pe : owners) {
    table.rows.push_back({std::ssize(table.rows), static_cast<std::int64_t>(pe)});
  }
  return table;
}

}  // namespace

std::filesystem::path save_results(output_folder& folder, const std::string& title,
                                   const experiment& trial, const experiment_result& result) {
  for (const named_array& array : result.findings.arrays) {
    write_npy(folder.stage(array.name + ".npy"), array);
  }
  for (const named_table& table : result.findings.tables) {
    folder.stage(table.name + ".csv").write(as_csv(table));
  }
  if (!result.placement.empty()) {
    folder.stage("placement.csv").write(as_csv(list_placement(result.placement)));
  }
  folder.stage("report.html").write(report_page(title, trial, result));
  folder.stage("result.json").write(as_text(result_json(trial, result)));
  std::filesystem::path report = folder.path_of("report.html");
  folder.commit();
  return report;
}

}  // namespace ganglion::cli
