#pragma once

// A convolution whose weights learn. Each shared weight is a unit, which tells its value to the
// units that use it, and adds up its own gradient. So no sum is split between PEs.

#include <ganglion/network.hpp>
#include <ganglion/parameters.hpp>

namespace ganglion {

/// Rows, columns and channels. Values lie in that order.
using picture_shape = std::array<std::size_t, 3>;

struct convolution_layer {
  const setting* table;  ///< That describes it.
  std::size_t channels;
  std::size_t size;
  std::size_t stride;
  std::size_t padding;
  picture_shape sources{};  ///< Set by `fit_convolutions`.

  picture_shape targets() const;
  std::size_t unit_count() const { return targets()[0] * targets()[1] * channels; }
  /// Of one kernel, without its bias.
  std::size_t taps() const { return size * size * sources[2]; }

  /// Each time that a weight is used. A channel's weights are its taps, and then its bias.
  struct use {
    std::uint32_t weight;
    std::uint32_t target;
    std::optional<std::uint32_t> source;  ///< A bias has none.
  };
  /// By target, and then by weight.
  std::vector<use> uses() const;
};

std::vector<convolution_layer> read_convolutions(parameters& keys);
/// Passes the shape through them. Throws `input_error` if one does not fit its sources.
void fit_convolutions(std::span<convolution_layer> layers, picture_shape inputs);

}  // namespace ganglion
