#include <fmt/format.h>
#include <unistd.h>

#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "output/csv.hpp"
#include "output/output_folder.hpp"
#include "output/progress_bar.hpp"
#include "output/result.hpp"
#include "report/sweep_page.hpp"

namespace ganglion::cli {

namespace {

class sweep_run {
public:
  sweep_run(const file_request& file, const sweep_request& how, registry& types)
      : file_(&file),
        how_(&how),
        types_(&types),
        plan_(file, how.varied, types),
        table_(plan_, how.shown.empty() ? plan_.shown() : how.shown) {}

  void run() {
    if (how_->out) {
      folder_.emplace(*how_->out);
    }
    const bool is_whole = run_points();
    if (refusals_ == plan_.point_count()) {
      throw input_error(first_error_);
    }
    std::ranges::move(table_.notes(), std::inserter(notes_, notes_.end()));
    if (shortfalls_ > 0) {
      notes_.insert(fmt::format("{} fell short; see `shortfall`", counted(shortfalls_, "point")));
    }
    print_table();
    save();
    print_notes({notes_.begin(), notes_.end()});
    if (folder_ && !file_->as_json && !how_->as_csv) {
      print({{"report", report_.string()}});
    }
    if (loss_) {
      throw run_error(*loss_);
    }
    if (!is_whole) {
      throw interrupted(fmt::format("stopped after {} of {}", with_commas(table_.size()),
                                    counted(plan_.point_count(), "point")));
    }
    if (failures_ > 0) {
      throw run_error(fmt::format("{} of {} failed; the first: {}", with_commas(failures_),
                                  counted(plan_.point_count(), "point"), first_error_));
    }
  }

private:
  using clock = std::chrono::steady_clock;

  /// Returns false if it was asked to stop.
  bool run_points() {
    const run_options options{.threads = how_->threads,
                              .should_stop = catch_stop_signals(),
                              .on_worker_lost = [this](const std::string& why) { loss_ = why; }};
    progress_bar bar;
    for (auto next_save = clock::now() + save_interval; table_.size() < plan_.point_count();) {
      if (options.should_stop() || !run_point(options) || loss_) {
        return false;
      }
      if (isatty(STDERR_FILENO) != 0) {
        bar.on_progress({"sweeping", table_.size(), plan_.point_count()});
      }
      // So that even a process that is killed leaves its earlier points behind.
      if (clock::now() > next_save && refusals_ < table_.size()) {
        save();
        next_save = clock::now() + save_interval;
      }
    }
    return !options.should_stop();
  }

  bool run_point(run_options options) {
    options.file_tag = fmt::format("point-{}", table_.size() + 1);
    const auto fail = [&](const char* error) {
      first_error_ = failures_++ == 0 ? error : first_error_;
      table_.add_failure(error);
    };
    try {
      experiment trial(plan_.settings_at(table_.size()), *types_, how_->threads);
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

  void print_table() const {
    if (file_->as_json) {
      print(as_text(table_.as_json()));
    } else if (how_->as_csv) {
      print(as_csv(table_.in_full()));
    } else {
      print_columns(table_.as_cells());
    }
  }

  void save() {
    if (!folder_ || table_.size() == 0) {
      return;
    }
    folder_->protect(plan_.all_settings(), {inputs_.begin(), inputs_.end()});
    folder_->stage("sweep.csv").write(as_csv(table_.in_full()));
    folder_->stage("sweep.json").write(as_text(table_.as_json()));
    folder_->stage("report.html")
        .write(sweep_page(std::filesystem::path(file_->file).filename(), table_));
    report_ = folder_->path_of("report.html");
    folder_->commit();
    std::ranges::move(folder_->take_notes(), std::inserter(notes_, notes_.end()));
  }

  static constexpr std::chrono::seconds save_interval{2};

  const file_request* file_;
  const sweep_request* how_;
  const registry* types_;
  sweep_plan plan_;
  sweep_table table_;
  std::optional<output_folder> folder_;
  std::filesystem::path report_;
  std::set<std::filesystem::path> inputs_{file_->file};
  std::set<std::string> notes_;
  std::size_t shortfalls_ = 0;
  std::size_t failures_ = 0;
  std::size_t refusals_ = 0;  ///< Failures that were bad input.
  std::string first_error_;
  std::optional<std::string> loss_;  ///< Of a worker, on which every later point would fail too.
};

}  // namespace

void sweep_experiment(const file_request& file, const sweep_request& how, registry& types) {
  sweep_run(file, how, types).run();
}

}  // namespace ganglion::cli
