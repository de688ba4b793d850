#pragma once

#include <ganglion/detail/descriptor.hpp>
#include <ganglion/host.hpp>

namespace ganglion {

constexpr std::uint64_t checkpoint_format = 4;

/// A run as a file holds it. docs/checkpoints.md gives the format.
struct checkpoint {
  setting experiment;                       ///< Without `[machine]`.
  std::optional<std::uint64_t> files_hash;  ///< From `model::hash_files`.
  snapshot net;
  std::optional<bookmark> place;  ///< Empty if the run has ended.
  memo_entries progress;          ///< From `model::remember`.
  memo_entries training;          ///< From `trainable_model::remember_training`.
  /// Of the run's first checkpoint. The run goes on under the defaults of that time.
  std::uint64_t first_format = checkpoint_format;
  bool is_simulated = false;          ///< Whether the experiment runs under that clock.
  std::optional<bookmark> last_call;  ///< Of a run that has ended, if it had one.
};

/// Throws `input_error`, naming the file, if it is damaged or no checkpoint.
checkpoint read_checkpoint(const std::filesystem::path& file);

/// Adds to an experiment the keys under which it is read as it was when `saved` began.
void keep_old_defaults(setting& experiment, const checkpoint& saved, const registry& types);

/// The sole right to save checkpoints under one name, for as long as it lives.
class checkpoint_writer {
public:
  /// Throws `input_error` if nothing can be saved there, if that would overwrite another kind of
  /// file, or if another run saves there.
  explicit checkpoint_writer(std::filesystem::path file);
  checkpoint_writer(const checkpoint_writer&) = delete;
  checkpoint_writer& operator=(const checkpoint_writer&) = delete;
  ~checkpoint_writer();

  /// Replaces the file at once, when the new bytes are on the disk. If it throws `run_error`, or
  /// the process is killed, the old file is still whole. Another experiment's is kept under a new
  /// name, and then it returns a note that says so.
  std::optional<std::string> write(const checkpoint& saved);

private:
  std::filesystem::path file_;
  std::filesystem::path lock_path_;
  std::optional<descriptor> lock_;
  bool has_written_ = false;
};

inline std::optional<std::string> write_checkpoint(const std::filesystem::path& file,
                                                   const checkpoint& saved) {
  return checkpoint_writer(file).write(saved);
}

/// What `experiment::run` saves and resumes. None of it changes the result of a whole run.
struct checkpoint_options {
  /// Saved at the end, at `every` and `stop_after`, and when the run is asked to stop.
  std::optional<std::filesystem::path> file;
  std::uint64_t every = 0;                  ///< Steps. 0 for never.
  std::optional<std::uint64_t> stop_after;  ///< A step, counted across resumes.
  std::optional<std::filesystem::path> resume;
  /// Hears at once where another experiment's checkpoint has gone.
  std::function<void(const std::string&)> on_note;
};

/// What may be done to a run between two of its steps.
class run_controls {
public:
  virtual ~run_controls() = default;

  /// As `simulation::set_bound`.
  virtual void set_bound(std::uint32_t bound) = 0;
  /// Saves the run to its `checkpoint_options::file`, or else to `file`, and says which. If it
  /// throws, the run is as it was.
  virtual std::filesystem::path save(const std::filesystem::path& file) = 0;
};

/// Steers an `experiment::run`. It is asked whenever an observer has looked, and after the last
/// step.
class run_steerer {
public:
  virtual ~run_steerer() = default;

  virtual bool wants_turn() const = 0;
  /// The run waits for it.
  virtual void take_turn(run_controls& run) = 0;
};

}  // namespace ganglion
