#pragma once

#include <ganglion/checkpoint.hpp>

namespace ganglion {

/// The settings that decide a run's result.
setting without_machine(setting settings);

/// What a checkpoint holds in place of an array that stands for a file.
std::string stand_in_for_array(const setting& array);

/// Throws `input_error`, naming the first difference, unless `saved` is of this experiment. The
/// `length_keys` may have been raised, and it returns whether one has.
bool require_same_experiment(const checkpoint& saved, const setting& settings,
                             std::optional<std::uint64_t> files_hash,
                             std::span<const std::string> length_keys = {});

}  // namespace ganglion
