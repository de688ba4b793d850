#include "backprop/convolution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

constexpr std::size_t convolutions_max = 100;
/// Each takes about 200 bytes.
constexpr std::size_t uses_max = 20'000'000;

}  // namespace

picture_shape convolution_layer::targets() const {
  const auto along = [&](std::size_t length) { return (length + 2 * padding - size) / stride + 1; };
  return {along(sources[0]), along(sources[1]), channels};
}

std::vector<convolution_layer::use> convolution_layer::uses() const {
  const auto narrow = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
  const std::size_t cols = sources[1];
  const std::size_t depth = sources[2];
  const auto source_along = [&](std::size_t length, std::size_t place, std::size_t tap) {
    const pattern::convolution::axis along{
        .sources = narrow(length), .stride = narrow(stride), .padding = narrow(padding)};
    return along.source_at(narrow(place), narrow(tap));
  };
  const std::size_t across = targets()[1];
  std::vector<use> all;
  for (std::size_t target = 0; target < unit_count(); ++target) {
    const std::size_t place = target / channels;
    const std::size_t kernel = target % channels * (taps() + 1);
    for (std::size_t tap = 0; tap < taps(); ++tap) {
      const auto row = source_along(sources[0], place / across, tap / depth / size);
      const auto col = source_along(cols, place % across, tap / depth % size);
      if (row && col) {
        all.push_back({narrow(kernel + tap), narrow(target),
                       narrow((*row * cols + *col) * depth + tap % depth)});
      }
    }
    all.push_back({narrow(kernel + taps()), narrow(target), std::nullopt});
  }
  return all;
}

std::vector<convolution_layer> read_convolutions(parameters& keys) {
  const setting* given = keys.optional("convolutions", "layers that come before the hidden ones",
                                       "a list of { channels, size, stride, padding }");
  if (given == nullptr) {
    return {};
  }
  if (!given->is_list() || given->is_array() || given->as_list().size() > convolutions_max) {
    given->expected("a list of up to 100 tables, such as [{ channels = 8, size = 5 }]");
  }
  std::vector<convolution_layer> layers;
  for (const setting& table : given->as_list()) {
    parameters& own = keys.within(table);
    layers.push_back({&table,
                      own.count("channels", "how many kernels it has", {.min = 1, .max = 4096}),
                      own.count("size", "a kernel's rows and columns", {.min = 1, .max = 1024}),
                      own.count("stride", "between two places of a kernel",
                                {.fallback = 1, .min = 1, .max = 1024}),
                      own.count("padding", "rows and columns of zeros round the picture",
                                {.fallback = 0, .min = 0, .max = 1024})});
    own.finish();
    if (layers.back().padding >= layers.back().size) {
      own.refuse("padding", "a kernel would see nothing but this; make it less than size");
    }
  }
  return layers;
}

void fit_convolutions(std::span<convolution_layer> layers, picture_shape inputs) {
  double uses = 0;
  for (convolution_layer& each : layers) {
    each.sources = inputs;
    if (each.size > std::min(inputs[0], inputs[1]) + 2 * each.padding) {
      each.table->refuse(fmt::format(
          "a kernel of size {} does not fit its picture of {} x {}; make it smaller, or pad it",
          each.size, inputs[0], inputs[1]));
    }
    uses += static_cast<double>(each.unit_count()) * static_cast<double>(each.taps() + 1);
    if (uses > uses_max) {
      each.table->refuse(fmt::format(
          "the convolutions have over {} connections; give them fewer channels or a longer stride",
          with_commas(uses_max)));
    }
    inputs = each.targets();
  }
}

}  // namespace ganglion
