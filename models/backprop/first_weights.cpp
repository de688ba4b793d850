#include "backprop/first_weights.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

std::vector<matrix> read_layers(const setting& init) {
  if (!init.is_list() || init.is_array() || init.as_list().empty()) {
    init.expected(
        R"(a list with a table for each layer, such as ["weights_1.npy", "weights_2.npy"])");
  }
  std::vector<matrix> layers;
  std::ranges::transform(init.as_list(), std::back_inserter(layers), read_matrix);
  return layers;
}

std::vector<std::size_t> hidden_sizes_of(std::span<const matrix> layers, std::size_t convolutions) {
  std::vector<std::size_t> sizes;
  for (std::size_t index = convolutions; index + 1 < layers.size(); ++index) {
    sizes.push_back(layers[index].cols);
  }
  return sizes;
}

void require_shapes(const setting& init, std::span<const matrix> layers,
                    const perceptron_shape& shape, std::size_t outputs) {
  // For each table, its sources and its units. Those of a convolution are its taps and channels.
  std::vector<std::pair<std::size_t, std::size_t>> wanted;
  std::size_t values = shape.inputs;
  for (const convolution_layer& each : shape.convolutions) {
    wanted.emplace_back(each.taps(), each.channels);
    values = each.unit_count();
  }
  for (const std::size_t size : shape.hidden) {
    wanted.emplace_back(std::exchange(values, size), size);
  }
  wanted.emplace_back(values, outputs);
  if (layers.size() != wanted.size()) {
    init.refuse(fmt::format(
        "it has {}, but the net has {} and the output; change hidden, or remove that key",
        counted(layers.size(), "table"), counted(wanted.size() - 1, "hidden layer")));
  }
  for (std::size_t index = 0; index < layers.size(); ++index) {
    if (const auto [sources, units] = wanted[index];
        layers[index].rows != sources + 1 || layers[index].cols != units) {
      init.as_list()[index].refuse(fmt::format(
          "table {} is {} x {}, but must be {} x {}: a row for each of {}, then one of biases, and "
          "a column for each unit",
          index + 1, layers[index].rows, layers[index].cols, sources + 1, units,
          counted(sources, "source")));
    }
  }
}

}  // namespace ganglion
