#pragma once

#include <ganglion/host.hpp>

namespace ganglion {

/// A run as a file holds it, with no trace of the machine. docs/checkpoints.md gives the format.
struct checkpoint {
  setting experiment;                       ///< Without `[machine]`.
  std::optional<std::uint64_t> files_hash;  ///< From `model::hash_files`.
  snapshot net;
  std::optional<bookmark> place;  ///< Empty if the run has ended.
  memo_entries progress;          ///< From `model::remember`.
  memo_entries training;          ///< From `trainable_model::remember_training`.
};

/// Throws `input_error`, naming the file, if it is damaged or no checkpoint.
checkpoint read_checkpoint(const std::filesystem::path& file);

/// Replaces `file` at once, when the new bytes are on the disk. If it throws `run_error`, or the
/// process is killed, the old file is still whole.
void write_checkpoint(const std::filesystem::path& file, const checkpoint& saved);

/// Throws `input_error` if nothing can be saved there, or that would overwrite another kind of
/// file.
void require_room_for_checkpoint(const std::filesystem::path& file);

/// What `experiment::run` saves and resumes. None of it changes the result of a whole run.
struct checkpoint_options {
  /// Saved at the end, at `every` and `stop_after`, and when the run is asked to stop.
  std::optional<std::filesystem::path> file;
  std::uint64_t every = 0;                  ///< Steps. 0 for never.
  std::optional<std::uint64_t> stop_after;  ///< A step, counted across resumes.
  std::optional<std::filesystem::path> resume;
};

}  // namespace ganglion
