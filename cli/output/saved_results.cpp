#include "output/saved_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <ganglion/wording.hpp>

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

std::string name_beside_inputs(const output_folder& folder, const std::string& stem,
                               const std::string& extension, const setting& inputs,
                               std::vector<std::string>& notes) {
  std::string free_stem = stem;
  while (inputs.leads_to(folder.path() / (free_stem + extension))) {
    free_stem += ".out";
  }
  if (free_stem != stem) {
    notes.push_back(fmt::format("the experiment names {0}{2}, so the result is in {1}{2}", stem,
                                free_stem, extension));
  }
  return free_stem + extension;
}

std::vector<std::string> save_results(output_folder& folder, const std::string& title,
                                      const experiment& trial, const experiment_result& result) {
  std::vector<std::string> notes;
  std::set<std::filesystem::path> written;
  const auto stage = [&](const std::string& stem, const std::string& extension) -> output_file& {
    const std::string name = name_beside_inputs(folder, stem, extension, trial.settings(), notes);
    written.insert(name);
    return folder.stage(name);
  };
  for (const named_array& array : result.findings.arrays) {
    write_npy(stage(array.name, ".npy"), array);
  }
  for (const named_table& table : result.findings.tables) {
    stage(table.name, ".csv").write(as_csv(table));
  }
  if (!result.placement.empty()) {
    stage("placement", ".csv").write(as_csv(list_placement(result.placement)));
  }
  const bool held_results = exists(folder.path() / "result.json");
  folder.stage("report.html").write(report_page(title, trial, result));
  folder.stage("result.json").write(as_text(result_json(trial, result)));
  folder.commit();
  if (!held_results) {
    return notes;
  }

  std::set<std::string> stale;
  std::error_code cannot_list;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path(), cannot_list)) {
    const auto& file = entry.path();
    if (file.extension() == ".npy" && !written.contains(file.filename()) &&
        !trial.settings().leads_to(file)) {
      stale.insert(file.filename());
    }
  }
  if (!stale.empty()) {
    notes.push_back(fmt::format("{} holds {} that this run did not write, such as {}",
                                excerpt(folder.path().string()), counted(stale.size(), "array"),
                                excerpt(*stale.begin())));
  }
  return notes;
}

}  // namespace ganglion::cli
