#pragma once

#include <map>

#include <ganglion/topology.hpp>

namespace ganglion {

constexpr std::size_t time_quantum_max = 65535;
/// For the paths that are added at once, if all were shortest.
constexpr std::size_t slot_hops_max = 5'000'000;

enum class path_id : std::uint32_t {};

/// Hop i is made in slot `start` + i. Nothing waits on the way.
struct slot_path {
  std::uint32_t start = 0;
  std::vector<node_id> nodes;

  /// The slot after its last hop.
  std::size_t end() const { return start + nodes.size() - 1; }
  bool operator==(const slot_path&) const = default;
};

/// Tomboulian's routing: fixed paths through space and time, such that in any slot a PE sends at
/// most once and receives at most once. The same holds with all paths and slots run backward.
class slot_table {
public:
  /// From source to target.
  using ends = std::pair<node_id, node_id>;

  /// `machine` must outlive the table.
  explicit slot_table(const topology& machine) : machine_(&machine) {}
  /// A copy of another table's paths, with the same ids.
  slot_table(const topology& machine, const std::map<path_id, slot_path>& paths);

  /// Makes the paths those between `wanted`, which are distinct working PEs. The paths that stay do
  /// not move, and keep their ids. Throws `input_error` past the limits above.
  void keep_just(std::vector<ends> wanted);

  const topology& machine() const { return *machine_; }
  const std::map<ends, path_id>& paths() const { return ids_; }
  const slot_path& at(path_id id) const { return paths_[index_of(id)]; }
  /// The slots that it takes for every path to be travelled once.
  std::size_t time_quantum() const { return time_quantum_; }

private:
  void add(ends joined, slot_path path);

  const topology* machine_;
  std::map<ends, path_id> ids_;
  std::vector<slot_path> paths_;
  std::vector<path_id> free_ids_;
  std::size_t time_quantum_ = 0;
};

}  // namespace ganglion
