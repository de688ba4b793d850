#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <ganglion/detail/simd.hpp>

namespace ganglion {

class observer;

constexpr std::size_t threads_max = 1024;
constexpr std::size_t lanes_max = std::size_t{1} << 24U;

/// The cores that this process may use.
std::size_t core_count();

/// How to carry a run out. None of it changes the result.
struct run_options {
  std::size_t threads = core_count();
  simd_target simd = simd_targets().front();
  /// If set, one thread delivers messages in an order drawn from this seed, which replays.
  std::optional<std::uint64_t> delivery_seed;
  std::vector<observer*> observers;  ///< They must outlive the run.
  /// Asked often. If it says yes, the run stops between two steps and throws `interrupted`.
  /// A process that runs very long may ask it too, from any thread.
  std::function<bool()> should_stop;
  /// Called at once, from another thread, if a worker is lost. The host throws the same message
  /// when its own PEs have ended their present step, which may take long.
  std::function<void(const std::string& message)> on_worker_lost;
  /// Goes into the names of observers' files, to keep those of several runs apart.
  std::string file_tag;
  /// Whether observers are told the simulated time even before the first step under that clock.
  bool is_simulated = false;
};

}  // namespace ganglion
