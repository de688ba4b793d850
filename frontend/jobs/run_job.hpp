#pragma once

#include <ganglion/experiment.hpp>

#include "input/experiment_file.hpp"
#include "output/output_folder.hpp"
#include "output/spike_file.hpp"
#include "report/run_report.hpp"

namespace ganglion::frontend {

/// What a run writes besides its observers' files.
struct run_outputs {
  std::optional<std::string> out;
  std::optional<std::string> trace;
  checkpoint_options saving;
};

/// One run of an experiment, with its outputs.
class run_job {
public:
  /// Opens them, so that one which cannot be written is refused before any time is spent. `trial`
  /// came from `file`, which may have no name, and must outlive the job.
  run_job(experiment& trial, const file_request& file, run_outputs outputs,
          bool wants_report = false);

  experiment_result run(run_options options, run_steerer* steerer = nullptr);
  /// Requires a folder, or `wants_report`.
  json report(const experiment_result& result) const;
  /// If only the last save or an observer's file has failed, the result is not lost too.
  const std::optional<std::string>& failure() const { return failure_; }
  /// Fills the folder, if there is one, and returns the path of its report.
  std::optional<std::filesystem::path> save(const experiment_result& result,
                                            std::vector<std::string>& notes);

private:
  experiment* trial_;
  std::filesystem::path file_;
  std::string command_;
  run_outputs outputs_;
  std::optional<output_folder> folder_;
  std::unique_ptr<observer> trace_;
  std::optional<spike_file> spikes_;
  std::optional<run_report> report_;
  std::optional<std::string> failure_;
};

}  // namespace ganglion::frontend
