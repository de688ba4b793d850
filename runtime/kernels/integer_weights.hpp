#pragma once

#include "kernels/kernels.hpp"

namespace ganglion {

/// A dense bundle's weights in 16 or 8 bits, for the nets whose weights and inputs are small whole
/// numbers. While no sum can pass 2^24, no fused multiply-add rounds, so integers give the same
/// bits in any order. They take a half or a quarter of the bytes and the instructions.
///
/// Exact sums can also be mended. Few units of a net that relaxes change from one step to the next,
/// so it keeps the last sums, and adds to them only what the changed inputs contribute.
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

  /// Lists how `inputs_` differ from `last_inputs_`, unless too many do. Returns whether it did.
  template <class Narrow>
  bool try_to_list_changes(std::size_t words);
  /// Sets the sums of a pass over all panels, whose inputs are at most `greatest_input` in size.
  void accumulate_all(integer_pass pass, std::size_t sources, float greatest_input);
  const integer_kernels& narrow_kernels() const {
    return is_in_bytes_ ? kernels_->in_fours : kernels_->in_pairs;
  }
  std::size_t run_words_for(std::size_t words, float greatest_input) const;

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
  // Of the last pass over all panels with these weights. The inputs are empty if there was none.
  aligned_vector<std::int32_t> last_inputs_;
  aligned_vector<std::int32_t> last_starts_;
  float last_greatest_input_ = 0;
  aligned_vector<float> last_sums_;
  std::vector<changed_word> changes_;
  std::vector<std::size_t> lane_starts_;
  std::vector<std::int32_t> change_starts_;
};

/// Does what `descend_dense` would without velocities, if the inputs and the factors are small
/// whole numbers, as when a memory stores patterns. Otherwise it changes nothing and returns false.
bool try_to_descend_in_bytes(const kernel_set& kernels, const dense_weights<float>& weights,
                             source_values x, const descent& step);

}  // namespace ganglion
