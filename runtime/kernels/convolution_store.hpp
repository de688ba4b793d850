#pragma once

#include "kernels/bundles.hpp"
#include "kernels/kernels.hpp"

namespace ganglion {

/// Sums a convolution's products for one block. It adds each source that is not 0 to all channels
/// of the places that it reaches. Sources rise, so each sum is in connection order.
class convolution_store {
public:
  /// Whether the block has enough of the layer for that to pay.
  static bool suits(const bundle_setup& setup);

  explicit convolution_store(const bundle_setup& setup);

  /// Continues the sums of one lane.
  void accumulate(const float* x, index_range units, float* sums);

private:
  void list_taps(const pattern::convolution& shape);
  void lay_out_weights(const pattern::convolution& shape, std::span<const float> weights);

  const kernel_set* kernels_;
  // The target channels that the block has any of are kept for each group that it has any of.
  index_range groups_;
  index_range channels_;
  std::size_t padded_channels_;
  std::vector<std::uint32_t> tap_starts_{0};  ///< By a source's place in its channel.
  std::vector<scatter_tap> taps_;
  aligned_vector<float> weights_;       ///< By group, source channel, tap and target channel.
  aligned_vector<float> sums_;          ///< By group, place and target channel.
  std::vector<std::uint32_t> sum_of_;   ///< For each unit.
  std::vector<std::uint32_t> slots_;    ///< Of the sources that reach those groups, rising.
  std::vector<active_source> sources_;  ///< The same, without their values.
  std::vector<std::uint32_t> active_;
  std::vector<active_source> batch_;
};

}  // namespace ganglion
