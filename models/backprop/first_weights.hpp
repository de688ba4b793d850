#pragma once

// The key `init`: for each layer, a row for each source, and then one of biases.

#include "backprop/perceptron.hpp"

namespace ganglion {

std::vector<matrix> read_layers(const setting& init);
std::vector<std::size_t> hidden_sizes_of(std::span<const matrix> layers, std::size_t convolutions);
/// Throws `input_error` unless they fit the net.
void require_shapes(const setting& init, std::span<const matrix> layers,
                    const perceptron_shape& shape, std::size_t outputs);

}  // namespace ganglion
