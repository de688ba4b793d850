#pragma once

#include <ganglion/detail/selection.hpp>

#include "network/pattern_rows.hpp"

namespace ganglion {

/// The value at position `index` of a list, or else the random one that `which` names.
float draw_value(const value_source& source, const randomness& random, draw which,
                 std::size_t index);

/// As `initial_values`, for some members.
void draw_initial_values(const network& net, layer_id layer, const std::string& field,
                         float fallback, std::uint64_t seed, std::span<const std::uint32_t> members,
                         float* values);

/// Calls `standard_normal` until that gives a value within the bounds. If they are far out in a
/// tail, it gives up and takes the nearer.
template <class Draw>
float draw_within(const normal& bell, Draw standard_normal) {
  for (int attempt = 0;; ++attempt) {
    const auto value = static_cast<float>(bell.mean + bell.deviation * standard_normal());
    if (!(value < bell.min || value > bell.max) || attempt == 100'000) {
      return std::clamp(value, bell.min, bell.max);
    }
  }
}

/// Tells the connections of any one unit of a projection, after slices and edits, and their first
/// weights. It is a function of the seed, so each PE wires its own units, and they come out the
/// same on every machine.
class wiring {
public:
  using pointer = std::shared_ptr<const wiring>;

  /// `others` are the wirings of the projections before this one. `unedited` is that of the same
  /// projection before some edits, or null.
  wiring(const schema& net, projection_id id, std::uint64_t seed, std::span<const pointer> others,
         bool has_slots, const wiring* unedited);

  bool is_full() const { return is_full_; }
  /// Whether it is full but for each unit's own number among the sources, which is its *hole*.
  bool has_holes() const { return is_full() && is_others_; }
  /// Whether all the units that it reaches have the same sources, but for their holes.
  bool has_one_row() const { return has_one_row_; }
  bool reaches(std::uint32_t member) const {
    return shape_.targets.position_of(member).has_value();
  }
  /// The positions in `members`, which rise, outside which it reaches none.
  index_range reach_among(std::span<const std::uint32_t> members) const;
  double mean_fan_in() const { return mean_fan_in_; }

  /// Replaces `row` with the connections of a unit, in connection order.
  void connections_of(std::uint32_t member, std::vector<connection>& row) const;
  float weight(std::uint32_t member, const connection& one) const;
  /// Replaces `weights` with those of a row that `connections_of` has given.
  void weights_of(std::uint32_t member, std::span<const connection> row,
                  std::vector<float>& weights) const;
  /// The weight of every connection, if they all have the same.
  const float* sole_weight() const { return std::get_if<float>(&weights_); }

  /// Null unless it is one between whole layers, which no edit has touched.
  const pattern::convolution* whole_convolution() const {
    return is_whole_ ? rows_->convolution() : nullptr;
  }

  /// Null unless the weights are shared.
  const std::vector<float>* shared_weights() const { return shared_.get(); }
  std::size_t shared_index(std::uint32_t member, const connection& one) const;
  /// Whether that index depends on the source alone.
  bool shares_by_source() const { return shares_by_source_; }

private:
  void lay_out(const projection& description, projection_id id, std::uint64_t seed,
               std::span<const pointer> others);
  void mirror(const pointer& forward);
  void share(const randomness& random);
  std::size_t index_at(std::uint32_t target, const connection& one) const;
  float weight_at(std::uint32_t target, const connection& one) const;
  bool is_gone(std::uint32_t member, std::uint32_t target, const connection& one) const;

  // It keeps no pointer into the description, which an edit replaces.
  projection_schema shape_;
  decltype(projection::cuts) cuts_;
  std::set<std::uint32_t> removed_sources_;
  std::shared_ptr<const pattern_rows> rows_;
  value_source weights_;
  randomness random_;
  listed shared_;
  pointer mirrored_;  ///< Set for the mirror of a complete projection.
  double mean_fan_in_;
  bool is_others_;
  bool is_full_;
  bool has_one_row_;
  bool is_whole_ = false;
  bool shares_by_source_ = false;
};

/// Calls `visit(was, now)` with the positions of each connection that a unit had before some edits,
/// and still has.
template <class Visit>
void for_each_survivor(std::span<const connection> before, std::span<const connection> after,
                       Visit visit) {
  for (std::size_t was = 0, now = 0; was < before.size() && now < after.size(); ++was) {
    if (before[was].rank == after[now].rank) {
      visit(was, now++);
    }
  }
}

}  // namespace ganglion
