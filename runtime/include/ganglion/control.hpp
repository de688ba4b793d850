#pragma once

// Steering a net, beyond what `host` does itself.

#include <ganglion/host.hpp>

namespace ganglion {

/// Cycles up to this long are always found.
constexpr std::size_t period_max = 65536;

enum class course { moving, fixpoint, cycle };

struct relaxation {
  ganglion::course course = ganglion::course::moving;
  std::uint64_t period = 0;  ///< In steps, for a cycle.
  /// How many steps it took to get there, if that is known.
  std::optional<std::uint64_t> steps;

  void remember(memo& notes) {
    notes("relaxation.course", course);
    notes("relaxation.period", period);
    notes("relaxation.steps", steps);
  }
};

enum class until { steps, fixpoint };

/// Repeats `step` and says where the net ended up. With `until::fixpoint` it stops at the first
/// fixpoint or cycle. A repeated state proves nothing where chance takes part. So only a
/// deterministic net in a fixed order can cycle, and any other is at a fixpoint when all its units
/// are settled.
relaxation relax(host& net, plan step, std::uint64_t steps, until end);

/// Sets a float field of these units to one of `values` for each, in every lane.
void set_field(host& net, layer_id layer, std::span<const std::uint32_t> members,
               std::string_view field, std::span<const float> values);

/// Freezes these units. In its turn such a unit runs no process, and only posts its outputs again.
void clamp(host& net, layer_id layer, std::span<const std::uint32_t> members);
/// The same, after `set_field`.
void clamp(host& net, layer_id layer, std::span<const std::uint32_t> members,
           std::string_view field, std::span<const float> values);
void release(host& net, layer_id layer, std::span<const std::uint32_t> members);

}  // namespace ganglion
