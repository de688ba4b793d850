#pragma once

#include <ganglion/checkpoint.hpp>

namespace ganglion {

/// The settings that decide a run's result.
setting without_machine(setting settings);

/// Throws `input_error`, naming the first difference, unless `saved` is of this experiment.
void require_same_experiment(const checkpoint& saved, const setting& settings,
                             std::optional<std::uint64_t> files_hash);

}  // namespace ganglion
