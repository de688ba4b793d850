#pragma once

#include "kernels/kernels.hpp"

namespace ganglion {

/// A dense bundle's weights in 16 or 8 bits, for the nets whose weights and inputs are small whole
/// numbers. While no sum can pass 2^24, no fused multiply-add rounds, so integers give the same
/// bits in any order. They take a half or a quarter of the bytes and the instructions.
class integer_weights {
public:
  integer_weights(std::size_t units, const kernel_set& kernels)
      : units_(units), kernels_(&kernels) {}

  /// Does what `accumulate_dense` would for a product, or else changes nothing and returns false.
  /// `version` must differ whenever the weights may.
  bool try_to_accumulate(const dense_weights<const float>& weights, std::uint64_t version,
                         source_values x, lane_table<float> sums);

private:
  bool is_worth_copying(const dense_weights<const float>& weights, std::size_t lanes);
  /// These return the greatest magnitude, if every value fits a `Narrow`.
  template <class Narrow>
  std::optional<float> pack_weights(const dense_weights<const float>& weights);
  template <class Narrow>
  std::optional<float> pack_inputs(source_values x, std::size_t sources, std::size_t lanes);

  std::size_t units_;
  const kernel_set* kernels_;
  std::uint64_t version_ = 0;
  std::size_t panels_read_ = 0;  ///< Of this version.
  bool was_tried_ = false;
  std::optional<float> greatest_weight_;  ///< Set if the copy is good.
  bool is_in_bytes_ = false;
  aligned_vector<std::int32_t> weights_;
  aligned_vector<std::int32_t> starts_;
  aligned_vector<std::int32_t> inputs_;
  std::vector<std::int16_t> line_;
};

/// Does what `descend_dense` would without velocities, if the inputs and the factors are small
/// whole numbers, as when a memory stores patterns. Otherwise it changes nothing and returns false.
bool try_to_descend_in_bytes(const kernel_set& kernels, const dense_weights<float>& weights,
                             source_values x, const descent& step);

}  // namespace ganglion
