#include <ganglion/run_options.hpp>

#include <sched.h>

#include <algorithm>

#include <ganglion/detail/cgroup.hpp>

namespace ganglion {

std::size_t core_count() {
  cpu_set_t allowed;
  const double cores =
      sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // Threads wait for each other at every tick, so a quota is rounded down: one that is throttled
  // holds all of them up.
  static const std::optional<double> quota = read_cgroup_limits().cores;
  return static_cast<std::size_t>(std::clamp(quota.value_or(cores), 1.0, cores));
}

}  // namespace ganglion
