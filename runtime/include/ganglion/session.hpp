#pragma once

#include <ganglion/experiment.hpp>

namespace ganglion {

class suspendable_run;

/// An experiment's run, taken a part at a time. In between, its net may be looked at, changed and
/// stepped by hand. Left alone, it ends with the bits of `experiment::run`.
class session {
public:
  /// Builds the net, and runs nothing. With `saved`, the run stands where that checkpoint left it.
  /// `trial` must outlive the session, and serves only one. Throws `input_error` for the free
  /// clock. To end the observers' files, call `host::close_observers`.
  session(experiment& trial, run_options options,
          const std::optional<std::filesystem::path>& saved = {});

  session(session&& other) noexcept;
  session& operator=(session&& other) noexcept = delete;
  ~session();

  ganglion::simulation& simulation() { return net_->simulation(); }
  /// The same, with the finer ways of steering it.
  host& net() { return *net_; }
  /// Whether the model's run has begun, and has yet to end.
  bool is_under_way() const { return run_ != nullptr || place_.has_value(); }
  bool has_ended() const { return has_ended_; }
  /// Whether `advance` has thrown.
  bool has_failed() const { return has_failed_; }
  /// The step that the model's run has come to. Steps by hand do not count.
  std::uint64_t steps() const { return steps_; }

  /// Runs the model until `steps` more are done, or to its end. It returns early, with the run
  /// still under way, if it is asked to stop. Requires that the run has neither ended nor failed.
  void advance(std::optional<std::uint64_t> steps = {});
  /// For a spiking net that has not begun. It goes on from where another stands, whose layers and
  /// projections its own start with. Fields that both have are taken over, but for those that
  /// `is_new` names by layer and field. The weights of a site are its "SITE.weights".
  void take_over(session& earlier, const std::function<bool(layer_id, std::string_view)>& is_new);
  /// Says that the net was changed by hand, so that its earlier states prove no cycle.
  void note_change();
  /// Scores the net, and leaves it and the run as they were. Requires that the run has begun, and
  /// has not failed.
  experiment_result score();
  /// Writes a checkpoint, which `experiment::run` can resume too. See `checkpoint_writer::write`.
  std::optional<std::string> save(const std::filesystem::path& file);

private:
  experiment* trial_;
  std::vector<std::unique_ptr<observer>> observers_;
  std::unique_ptr<host> net_;
  std::unique_ptr<suspendable_run> run_;  ///< Set while the model is suspended.
  std::optional<bookmark> place_;         ///< Set if it is under way, but has to be called anew.
  bool has_ended_ = false;
  bool has_failed_ = false;
  std::uint64_t steps_ = 0;
};

}  // namespace ganglion
