#pragma once

#include <ganglion/host.hpp>

#include "helpers/checks.hpp"

namespace ganglion::test {

/// A machine, and a way to run on it.
struct rig {
  std::string table;  ///< As the keys of `[machine]`, on one line.
  machine hardware;
  run_options options;
  std::size_t workers = 0;  ///< `for_each` starts them, and adds them to the machine.

  std::string name() const;
};

/// Every topology, placement, grain and SIMD target, faults, several thread counts, delivery
/// orders and processes.
const std::vector<rig>& all_rigs();
/// A machine of several PEs at each grain.
const std::vector<rig>& both_grains();

/// Calls `body` for each rig, and names the rig if a check fails.
void for_each(const std::vector<rig>& rigs, const std::function<void(const rig&)>& body);
/// The same, for a body that uses types of its own, which workers need too.
void for_each(const std::vector<rig>& rigs, const registry& types,
              const std::function<void(const rig&)>& body);
/// Checks that `digest_on` gives the same on every rig, and returns that.
std::uint64_t check_same_everywhere(const std::function<std::uint64_t(const rig&)>& digest_on);
std::uint64_t check_same_everywhere(const registry& types,
                                    const std::function<std::uint64_t(const rig&)>& digest_on);

template <plain_value T = float>
std::vector<T> read(host& net, layer_id layer, std::string_view field) {
  const field_values values = net.gather(layer, field);
  return {values.as<T>().begin(), values.as<T>().end()};
}

/// Keeps every event.
struct recorder final : observer {
  bool wants_fires() const override { return true; }
  bool wants_hops() const override { return true; }
  void on_fire(const fire_event& event) override { fires.push_back(event); }
  void on_hop(const hop_event& event) override { hops.push_back(event); }

  /// The most firings that one of the first `units` units was ahead of another, after any tick.
  std::uint64_t lead_max(std::size_t units) const;

  run_options attached_to(run_options options) {
    options.observers.push_back(this);
    return options;
  }

  std::vector<fire_event> fires;
  std::vector<hop_event> hops;
};

}  // namespace ganglion::test
