#include "jobs/sweep_run.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "output/csv.hpp"
#include "output/result.hpp"
#include "report/sweep_report.hpp"

namespace ganglion::frontend {

sweep_run::sweep_run(const sweep_plan& plan, const registry& types, const file_request& file,
                     std::vector<std::string> shown, const std::optional<std::string>& out)
    : plan_(&plan),
      types_(&types),
      file_(file.file),
      command_(file.command),
      table_(plan, shown.empty() ? plan.shown() : std::move(shown)) {
  if (out) {
    folder_.emplace(*out);
  }
}

bool sweep_run::run(run_options options, const std::function<void(const progress&)>& on_point) {
  using clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds save_interval{2};
  options.on_worker_lost = [this](const std::string& why) { loss_ = why; };
  auto next_save = clock::now() + save_interval;
  while (table_.size() < plan_->point_count() && !options.should_stop() && run_point(options) &&
         !loss_) {
    on_point({"sweeping", table_.size(), plan_->point_count()});
    // So that even a process that is killed leaves its earlier points behind.
    if (clock::now() > next_save && refusals_ < table_.size()) {
      save();
      next_save = clock::now() + save_interval;
    }
  }
  if (refusals_ == plan_->point_count()) {
    throw input_error(first_error_);
  }
  std::ranges::move(table_.notes(), std::inserter(notes_, notes_.end()));
  if (shortfalls_ > 0) {
    notes_.insert(fmt::format("{} fell short of the model's goal; --show shortfall says why",
                              counted(shortfalls_, "point")));
  }
  return table_.size() == plan_->point_count() && !options.should_stop() && !loss_;
}

std::optional<std::string> sweep_run::failure() const {
  if (failures_ == 0) {
    return std::nullopt;
  }
  return fmt::format("{} of {} failed; the first: {}", with_commas(failures_),
                     counted(plan_->point_count(), "point"), first_error_);
}

bool sweep_run::run_point(run_options options) {
  options.file_tag = fmt::format("point-{}", table_.size() + 1);
  const auto fail = [&](const char* error) {
    first_error_ = failures_++ == 0 ? error : first_error_;
    table_.add_failure(error);
  };
  try {
    experiment trial(plan_->settings_at(table_.size()), *types_, options.threads);
    const experiment_result result = trial.run(std::move(options));
    std::ranges::move(trial.driver().other_inputs(), std::inserter(inputs_, inputs_.end()));
    std::ranges::move(trial.notes(), std::inserter(notes_, notes_.end()));
    notes_.insert(result.notes.begin(), result.notes.end());
    shortfalls_ += result.findings.shortfalls.empty() ? 0 : 1;
    table_.add_result(result_json(trial, result));
  } catch (const interrupted&) {
    return false;
  } catch (const input_error& error) {
    ++refusals_;
    fail(error.what());
  } catch (const std::bad_alloc&) {
    fail("out of memory");
  } catch (const std::exception& error) {
    fail(error.what());
  }
  return true;
}

void sweep_run::save() {
  if (!folder_ || table_.size() == 0) {
    return;
  }
  folder_->protect(plan_->all_settings(), {inputs_.begin(), inputs_.end()});
  folder_->stage("sweep.csv").write(as_csv(table_.in_full()));
  folder_->stage("sweep.json").write(as_text(table_.as_json()));
  folder_->stage("report.html")
      .write(report_page(sweep_report({file_.filename(), command_}, table_, notes())));
  report_ = folder_->path_of("report.html");
  folder_->commit();
  std::ranges::move(folder_->take_notes(), std::inserter(notes_, notes_.end()));
}

}  // namespace ganglion::frontend
