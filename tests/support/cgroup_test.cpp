#include <fstream>

#include <ganglion/detail/cgroup.hpp>

#include "helpers/checks.hpp"
#include "helpers/scratch.hpp"

namespace ganglion::test::cgroup_test {
namespace {

cgroup_limits limits_with(const std::string& name,
                          const std::vector<std::pair<std::string, std::string>>& files) {
  for (const auto& [file, text] : files) {
    create_directories((scratch_path(name) / file).parent_path());
    std::ofstream(scratch_path(name) / file) << text << '\n';
  }
  return read_cgroup_limits(scratch_path(name));
}

TEST_CASE("the tightest limit of version 2 may be that of a group above") {
  const cgroup_limits found = limits_with(
      "two",
      {{"proc/self/cgroup", "0::/jobs/7"},
       {"proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"},
       {"sys/fs/cgroup/jobs/memory.max", "1000000"},
       {"sys/fs/cgroup/jobs/cpu.max", "max 100000"},
       {"sys/fs/cgroup/jobs/7/memory.max", "max"},
       {"sys/fs/cgroup/jobs/7/cpu.max", "150000 100000"}});
  CHECK(found.memory_bytes == 1e6);
  CHECK(found.cores == 1.5);
}

TEST_CASE("a container of version 1 mounts only its own group") {
  const cgroup_limits found = limits_with(
      "one", {{"proc/self/cgroup", "5:cpuset:/\n4:memory:/box\n3:cpu,cpuacct:/box"},
              {"proc/self/mountinfo",
               "31 1 0:27 /box /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
               "32 1 0:28 /box /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct"},
              {"sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000"},
              {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1"},
              {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}});
  CHECK(found.memory_bytes == 2e6);
  CHECK_FALSE(found.cores);
}

}  // namespace
}  // namespace ganglion::test::cgroup_test
