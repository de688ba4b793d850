#include <ganglion/detail/cgroup.hpp>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <vector>

namespace ganglion {
namespace {

bool lists(const std::string& with_commas, const std::string& word) {
  return (',' + with_commas + ',').find(',' + word + ',') != std::string::npos;
}

/// Lines of /proc/self/cgroup are NUMBER:CONTROLLERS:PATH. Version 2 lists no controller.
std::filesystem::path own_group(const std::filesystem::path& root, const std::string& controller) {
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    if (lists(controllers, controller)) {
      return path;
    }
  }
  return {};
}

/// The folders of this process's groups for a controller, with all those above that are mounted.
std::vector<std::filesystem::path> find_groups(const std::filesystem::path& root,
                                               const std::string& controller) {
  std::vector<std::filesystem::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    std::string unused;
    std::string top;
    std::string place;
    std::string type;
    std::string options;
    std::istringstream(line) >> unused >> unused >> unused >> top >> place;
    std::istringstream(line.substr(line.find(" - ") + 1)) >> unused >> type >> unused >> options;
    if (type != "cgroup2" && (type != "cgroup" || !lists(options, controller))) {
      continue;
    }
    folders.push_back(root / std::filesystem::path(place).relative_path());
    // A container mounts only its own part of the tree.
    for (const auto& part :
         own_group(root, type == "cgroup" ? controller : "").lexically_relative(top)) {
      if (part == "..") {
        break;
      }
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

/// Where there is no limit, a file is absent or holds "max" or -1. That gives 0.
double number_in(const std::filesystem::path& file, std::size_t position = 0) {
  std::ifstream words(file);
  double number = 0;
  for (std::size_t read = 0; read <= position; ++read) {
    words >> number;
  }
  return std::max(number, 0.0);
}

void tighten(std::optional<double>& limit, double amount, double per = 1) {
  if (amount > 0 && per > 0) {
    limit = std::min(limit.value_or(amount / per), amount / per);
  }
}

}  // namespace

cgroup_limits read_cgroup_limits(const std::filesystem::path& root) {
  cgroup_limits limits;
  for (const auto& group : find_groups(root, "memory")) {
    tighten(limits.memory_bytes, number_in(group / "memory.max"));
    tighten(limits.memory_bytes, number_in(group / "memory.limit_in_bytes"));
  }
  for (const auto& group : find_groups(root, "cpu")) {
    tighten(limits.cores, number_in(group / "cpu.max"), number_in(group / "cpu.max", 1));
    tighten(limits.cores, number_in(group / "cpu.cfs_quota_us"),
            number_in(group / "cpu.cfs_period_us"));
  }
  return limits;
}

}  // namespace ganglion
