#include "jobs/run_job.hpp"

#include <fmt/format.h>

#include <set>

#include <ganglion/file_observer.hpp>

#include "output/csv.hpp"
#include "output/npy.hpp"
#include "output/result.hpp"

namespace ganglion::frontend {

namespace {

std::unique_ptr<observer> trace_to(const std::string& path) {
  setting name(path);
  name.set_origin({std::make_shared<setting_source>(setting_source{"--trace"})});
  return make_trace(name);
}

/// The observers' tables have been checked against each other already.
void require_distinct_outputs(const setting& settings, const run_outputs& how) {
  std::set<std::filesystem::path> written;
  const auto claim = [&](const std::filesystem::path& file, std::string_view option) {
    if (!written.insert(absolute(file).lexically_normal()).second) {
      throw input_error(fmt::format("{}: the run writes '{}' already; choose another name", option,
                                    file.string()));
    }
  };
  const setting* tables = settings.find("observer");
  for (const setting& table : tables != nullptr ? tables->as_list() : std::vector<setting>()) {
    if (const setting* file = table.find("file"); file != nullptr && file->is_text()) {
      claim(file->as_path(), "observer");
    }
  }
  if (how.trace) {
    claim(*how.trace, "--trace");
  }
  if (how.saving.file) {
    claim(*how.saving.file, "--checkpoint");
  }
}

named_table list_placement(const std::vector<node_id>& owners) {
  named_table table{"placement", {"unit", "pe"}};
  for (const node_id pe : owners) {
    table.rows.push_back({std::ssize(table.rows), static_cast<std::int64_t>(pe)});
  }
  return table;
}

}  // namespace

run_job::run_job(experiment& trial, const file_request& file, run_outputs outputs,
                 bool wants_report)
    : trial_(&trial), file_(file.file), command_(file.command), outputs_(std::move(outputs)) {
  require_distinct_outputs(trial.settings(), outputs_);
  if (outputs_.out) {
    folder_.emplace(*outputs_.out);
  }
  trace_ = outputs_.trace ? trace_to(*outputs_.trace) : nullptr;
  if (trial.size().is_spiking && folder_) {
    spikes_.emplace(folder_->stage_early("spikes.npy"));
  }
  if (folder_ || wants_report) {
    report_.emplace(trial.size().is_spiking);
  }
}

experiment_result run_job::run(run_options options, run_steerer* steerer) {
  const std::array<observer*, 3> own{trace_.get(), spikes_ ? &*spikes_ : nullptr,
                                     report_ ? &*report_ : nullptr};
  options.observers.insert(options.observers.begin(), own.begin(), own.end());
  std::erase(options.observers, nullptr);
  try {
    return trial_->run(std::move(options), outputs_.saving, steerer);
  } catch (const unsaved_run& unsaved) {
    failure_ = unsaved.what();
    return *unsaved.result;
  }
}

json run_job::report(const experiment_result& result) const {
  return report_.value().as_json({file_.filename(), command_}, *trial_, result);
}

std::optional<std::filesystem::path> run_job::save(const experiment_result& result,
                                                   std::vector<std::string>& notes) {
  if (!folder_) {
    return std::nullopt;
  }
  output_folder& folder = *folder_;
  std::vector<std::filesystem::path> kept = trial_->driver().other_inputs();
  kept.insert(kept.end(), {file_, outputs_.trace.value_or(""), outputs_.saving.file.value_or(""),
                           outputs_.saving.resume.value_or("")});
  folder.protect(trial_->settings(), std::move(kept));
  if (spikes_ && result.resumed_after) {
    folder.continue_after("spikes.npy", *result.resumed_after);
  }
  for (const named_array& array : result.findings.arrays) {
    write_npy(folder.stage(array.name + ".npy"), array);
  }
  for (const named_table& table : result.findings.tables) {
    folder.stage(table.name + ".csv").write(as_csv(table));
  }
  if (!result.placement.empty()) {
    folder.stage("placement.csv").write(as_csv(list_placement(result.placement)));
  }
  folder.stage("report.html").write(report_page(report(result)));
  folder.stage("result.json").write(as_text(result_json(*trial_, result)));
  std::filesystem::path page = folder.path_of("report.html");
  folder.commit();
  std::ranges::move(folder.take_notes(), std::back_inserter(notes));
  return page;
}

}  // namespace ganglion::frontend
