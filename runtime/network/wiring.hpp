#pragma once

#include "network/pattern_rows.hpp"

namespace ganglion {

/// The value at position `index` of a list, or else the random one that `which` names.
float draw_value(const value_source& source, const randomness& random, draw which,
                 std::size_t index);

/// Tells the connections of any one unit of a projection, after slices and edits, and their first
/// weights. It is a function of the seed, so each PE wires its own units, and they come out the
/// same on every machine.
class wiring {
public:
  /// `earlier` holds the wirings of the projections before this one. It and `net` must outlive it.
  wiring(const schema& net, projection_id id, std::uint64_t seed, std::span<const wiring> earlier,
         bool has_slots);

  bool is_full() const { return is_full_; }
  /// Whether it is full but for each unit's own number among the sources, which is its *hole*.
  bool has_holes() const { return is_full() && is_others_; }
  /// Whether all the units that it reaches have the same sources, but for their holes.
  bool has_one_row() const { return has_one_row_; }
  bool reaches(std::uint32_t member) const {
    return shape_->targets.position_of(member).has_value();
  }
  double mean_fan_in() const { return mean_fan_in_; }

  /// Replaces `row` with the connections of a unit, in connection order.
  void connections_of(std::uint32_t member, std::vector<connection>& row) const;
  float weight(std::uint32_t member, const connection& one) const;
  /// The weight of every connection, if they all have the same.
  const float* sole_weight() const { return std::get_if<float>(&weights_); }

  /// Null unless the weights are shared.
  const std::vector<float>* shared_weights() const { return shared_.get(); }
  std::size_t shared_index(std::uint32_t member, const connection& one) const;
  /// Whether that index depends on the source alone.
  bool shares_by_source() const { return shares_by_source_; }

private:
  void mirror(const wiring& forward);
  void share(std::uint64_t seed);
  std::size_t index_at(std::uint32_t target, const connection& one) const;
  float weight_at(std::uint32_t target, const connection& one) const;
  bool is_gone(std::uint32_t member, std::uint32_t target, const connection& one) const;

  const projection* description_;
  const projection_schema* shape_;
  const std::set<std::uint32_t>* removed_sources_ = nullptr;
  pattern_rows rows_;
  value_source weights_;
  randomness random_;
  listed shared_;
  const wiring* mirrored_ = nullptr;  ///< Set for the mirror of a complete projection.
  double mean_fan_in_;
  bool is_others_;
  bool is_full_;
  bool has_one_row_;
  bool shares_by_source_ = false;
};

}  // namespace ganglion
