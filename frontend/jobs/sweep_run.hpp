#pragma once

#include <chrono>
#include <set>

#include <ganglion/experiment.hpp>

#include "output/output_folder.hpp"
#include "output/sweep_table.hpp"

namespace ganglion::frontend {

/// Runs the points of a sweep, and keeps what they give.
class sweep_run {
public:
  /// `plan` and `types` must outlive it. With `out`, its files go to that folder.
  sweep_run(const sweep_plan& plan, const registry& types, const file_request& file,
            std::vector<std::string> shown, const std::optional<std::string>& out);

  /// Returns false if it was asked to stop, or has lost a worker. Throws `input_error` if every
  /// point is bad input.
  bool run(run_options options, const std::function<void(const progress&)>& on_point);
  /// Writes the folder, if there is one.
  void save();

  const sweep_table& table() const { return table_; }
  std::vector<std::string> notes() const { return {notes_.begin(), notes_.end()}; }
  /// Empty unless it has been written.
  const std::filesystem::path& report() const { return report_; }
  /// Of a worker, on which every later point would fail too.
  const std::optional<std::string>& loss() const { return loss_; }
  /// Says how many points failed, if any did.
  std::optional<std::string> failure() const;

private:
  bool run_point(run_options options);

  const sweep_plan* plan_;
  const registry* types_;
  std::filesystem::path file_;
  std::string command_;
  sweep_table table_;
  std::optional<output_folder> folder_;
  std::filesystem::path report_;
  std::set<std::filesystem::path> inputs_{file_};
  std::set<std::string> notes_;
  std::size_t shortfalls_ = 0;
  std::size_t failures_ = 0;
  std::size_t refusals_ = 0;  ///< Failures that were bad input.
  std::string first_error_;
  std::optional<std::string> loss_;
};

}  // namespace ganglion::frontend
