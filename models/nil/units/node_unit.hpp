#pragma once

#include <array>
#include <bit>

#include <ganglion/registry.hpp>

#include "nil/units/process_bodies.hpp"

namespace ganglion::nil {

// A node of a NIL program is a unit. Each element of its output vectors is an output, and all its
// input links meet in one site, whose value is the latest datum for each slot.

/// What a link carries. Its moment tells a new value from an old one, and from the same one again.
struct datum {
  float value = 0;
  std::array<std::uint32_t, 2> halves{};  ///< Of the moment, so that there is no padding.

  static datum at(std::uint64_t moment, float value) {
    return {value, std::bit_cast<decltype(halves)>(moment)};
  }
  /// 0 if nothing was ever sent.
  std::uint64_t moment() const { return std::bit_cast<std::uint64_t>(halves); }
  /// As a node's cells hold it. A signed number converts in one instruction.
  double moment_in_a_cell() const {
    return static_cast<double>(std::bit_cast<std::int64_t>(halves));
  }
};

/// The host's inputs come before the tick's own outputs.
constexpr std::uint64_t moment_of_host(std::uint64_t next_tick) {
  return 2 * next_tick + 1;
}

/// A node's cells: its function's, and then the records that its guards go by.
class node_memory {
public:
  node_memory(const function& type, std::span<double> cells)
      : cells_(cells), records_(type.names.cells), slots_(type.slots) {}

  static std::size_t size_for(const function& type) {
    return type.names.cells + 3 * type.slots + 2;
  }

  std::span<double> cells() const { return cells_; }
  /// 1 if the slot has a link, and 0 if it never had one or that is deleted.
  double& is_linked(std::uint32_t slot) const { return cells_[records_ + slot]; }
  /// The moment of the value in the slot's cell.
  double& held(std::uint32_t slot) const { return cells_[records_ + slots_ + slot]; }
  /// The moment of the last value that a guard has used up.
  double& used(std::uint32_t slot) const { return cells_[records_ + 2 * slots_ + slot]; }
  double& number() const { return cells_[cells_.size() - 2]; }
  double& is_clamped() const { return cells_.back(); }

  /// `sent` is the latest that its link has brought.
  bool is_fresh(std::uint32_t slot, const datum& sent) const {
    return std::max(held(slot), sent.moment_in_a_cell()) > used(slot);
  }

  /// Puts `sent` in the slot's cell, if it is newer.
  void take(std::uint32_t slot, const datum& sent) const {
    if (const auto moment = sent.moment_in_a_cell(); is_linked(slot) != 0 && moment >= held(slot)) {
      held(slot) = moment;
      cells_[slot] = sent.value;
    }
  }

private:
  std::span<double> cells_;
  std::size_t records_;
  std::size_t slots_;
};

inline const char* node_unit_type(target runner) {
  return std::array{"nil-node", "nil-native-node", "nil-ucl-node"}.at(
      static_cast<std::size_t>(runner));
}
constexpr auto cycles_field = "cycles";  ///< Of a node on the UCL PE.
constexpr auto links_site = "links";     ///< A connection's weight is the slot that it leads to.

/// The parameters with which that unit type compiles `type` again, wherever it runs.
setting node_parameters(const function& type, std::span<const std::size_t> lengths);

void add_node_types(registry& types);

}  // namespace ganglion::nil
