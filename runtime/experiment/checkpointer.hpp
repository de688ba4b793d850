#pragma once

#include <ganglion/checkpoint.hpp>
#include <ganglion/model.hpp>

namespace ganglion {

/// Throws `input_error` at the key, for a run that is to be paused.
void require_seeded_clock(const setting& settings, const timing& pace);

/// Takes a model through its run, and saves and resumes it as the options say.
class checkpointer {
public:
  /// `earlier` is the checkpoint to resume. Throws `input_error` if that or the options do not suit
  /// the experiment. `options`, `settings` and `driver` must outlive it.
  checkpointer(const checkpoint_options& options, const setting& settings, model& driver,
               const timing& pace, std::optional<checkpoint> earlier, std::uint64_t first_format);

  /// Gives the net its initial values, or those of the checkpoint.
  /// Returns the place to go on from, if there is one.
  std::optional<bookmark> set_up(host& net);
  /// After `set_up`: whether the checkpoint is of a run that has nothing left to do.
  bool has_ended() const { return earlier_ && !earlier_->place && !starts_anew_; }
  /// Returns false if `stop_after` ended the run early.
  bool run(host& net, run_steerer* steerer = nullptr);
  void save(host& net, std::optional<bookmark> place);
  /// Saves the last checkpoint again, if scoring has taught the model more.
  void add_training();

  /// Why the ended run could not be saved. That does not keep it from being scored.
  const std::optional<std::string>& failure() const { return failure_; }
  std::optional<std::uint64_t> resumed_after() const { return resumed_after_; }

private:
  class controls;

  void identify(checkpoint& saved) const;
  void capture(checkpoint& saved, host& net, std::optional<bookmark> place,
               const std::filesystem::path& file) const;
  void check_earlier_run(const timing& pace);
  /// Gives a run that has ended a place to go on from.
  void reopen();
  void write(checkpoint_writer& writer, const checkpoint& saved) const;
  void give_progress_back() const;
  memo_entries training() const;
  void keep_failure(const std::function<void()>& saving);
  /// Calls `action`, and puts the name of the resumed file in front of any `input_error`.
  void blame_file(const std::function<void()>& action) const;

  const checkpoint_options* options_;
  const setting* settings_;
  model* model_;
  std::optional<checkpoint> earlier_;  ///< Its net is dropped once it is restored.
  std::optional<std::uint64_t> resumed_after_;
  std::optional<checkpoint_writer> writer_;
  checkpoint latest_;
  std::optional<std::string> failure_;
  bool starts_anew_ = false;
};

}  // namespace ganglion
