#pragma once

#include <filesystem>
#include <optional>

namespace ganglion {

/// The tightest limits of a process's control groups and of those above them, in version 1 or 2.
struct cgroup_limits {
  std::optional<double> memory_bytes;
  std::optional<double> cores;  ///< Processor seconds for each second.
};

/// Those of this process. `root` is where /proc and /sys are found.
cgroup_limits read_cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace ganglion
