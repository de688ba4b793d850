// What each node takes and gives.

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>

#include "nir/graph.hpp"

namespace ganglion::nir {

namespace {

/// Exporters differ in the axes of length 1 that they keep, such as that of a batch.
shape squeezed(shape lengths) {
  std::erase(lengths, 1U);
  return lengths;
}

shape shape_in(const node& own, std::string_view field) {
  const auto lengths = own.counts(field, own.numbers(field).numbers.size(), 1);
  return {lengths.begin(), lengths.end()};
}

/// Of a node that works on each value by itself. Empty if one number stands for all.
std::optional<shape> shape_of_parameters(const node& own) {
  std::optional<shape> found;
  for (const char* field : {"scale", "delay", "threshold", "r", "tau", "tau_syn", "tau_mem",
                            "v_leak", "v_threshold", "v_reset", "w_in"}) {
    if (!own.has(field) || own.numbers(field).numbers.size() == 1) {
      continue;
    }
    const shape& lengths = own.numbers(field).shape;
    if (found && squeezed(*found) != squeezed(lengths)) {
      own.refuse(fmt::format("its {} is {}, but its other parameters are {}", field,
                             describe(lengths), describe(*found)));
    }
    found = lengths;
  }
  return found;
}

/// The last `count` lengths, if those before them are 1 or there are fewer.
shape last_axes(const node& own, shape lengths, std::size_t count) {
  const shape given = lengths;
  while (lengths.size() > count && lengths.front() == 1) {
    lengths.erase(lengths.begin());
  }
  if (lengths.size() > count || lengths.size() + 1 < count) {
    own.refuse(fmt::format("it takes channels of {}, but is given {}",
                           count == 2 ? "one axis" : "two axes", describe(given)));
  }
  lengths.insert(lengths.begin(), count - lengths.size(), 1);
  return lengths;
}

/// Sets the strides, padding and targets of axes whose sources, taps and dilation are set.
void slide(const node& own, std::span<pattern::convolution::axis* const> axes) {
  const auto strides = own.counts("stride", axes.size(), 1);
  const hdf5_item* padding = own.fields->find("padding");
  const std::string word =
      padding != nullptr && !padding->texts.empty() ? padding->texts.front() : "";
  const bool is_same = word == "same";
  const auto pads = is_same || word == "valid" ? std::vector<std::uint32_t>(axes.size())
                                               : own.counts("padding", axes.size(), 0);
  for (std::size_t index = 0; index < axes.size(); ++index) {
    pattern::convolution::axis& along = *axes[index];
    const std::uint64_t reach = std::uint64_t{along.dilation} * (along.taps - 1);
    const std::uint64_t padded = along.sources + (is_same ? reach : std::uint64_t{2} * pads[index]);
    if (reach >= padded || padded > units_max || (is_same && strides[index] > 1)) {
      own.refuse(is_same ? R"(the padding "same" needs a stride of 1)"
                         : "its kernel or padding does not fit its input");
    }
    along.stride = strides[index];
    along.padding = is_same ? static_cast<std::uint32_t>(reach / 2) : pads[index];
    along.targets = static_cast<std::uint32_t>((padded - reach - 1) / along.stride + 1);
  }
}

std::uint32_t narrow(const node& own, std::size_t length) {
  if (length > units_max) {
    own.refuse("it is too large");
  }
  return static_cast<std::uint32_t>(length);
}

/// Each of these returns what the node takes, or nothing while it needs `given` for that.
std::optional<shape> shape_convolution(node& own, const shape* given) {
  const std::size_t rank = own.kind == kind::conv1d ? 1 : 2;
  const shape& weights = own.numbers("weight").shape;
  const std::uint32_t groups = own.counts("groups", 1, 1).front();
  if (weights.size() != rank + 2 || weights[0] % groups != 0) {
    own.refuse(fmt::format("its weight is {}, which is no set of kernels for {}", describe(weights),
                           counted(groups, "group")));
  }
  if (!own.has("input_shape") && given == nullptr) {
    return std::nullopt;
  }
  shape in{weights[1] * groups};
  if (own.has("input_shape")) {
    std::ranges::copy(own.counts("input_shape", rank, 1), std::back_inserter(in));
  } else {
    const shape axes = last_axes(own, *given, rank + 1);
    in.insert(in.end(), axes.begin() + 1, axes.end());
  }
  pattern::convolution& made = own.windows.emplace(
      pattern::convolution{groups, narrow(own, weights[1]), narrow(own, weights[0] / groups)});
  const std::array all_axes{&made.down, &made.across};
  const auto axes = std::span(all_axes).last(rank);
  const auto dilations = own.counts("dilation", rank, 1);
  for (std::size_t index = 0; index < rank; ++index) {
    *axes[index] = {.sources = narrow(own, in[index + 1]),
                    .taps = narrow(own, weights[index + 2]),
                    .dilation = dilations[index]};
  }
  slide(own, axes);
  own.out = {weights[0]};
  std::ranges::transform(axes, std::back_inserter(own.out), &pattern::convolution::axis::targets);
  return in;
}

shape shape_pool(node& own, const shape& given) {
  shape in = last_axes(own, given, 3);
  const auto taps = own.counts("kernel_size", 2, 1);
  pattern::convolution& made = own.windows.emplace(
      pattern::convolution{.groups = narrow(own, in[0]),
                           .down = {.sources = narrow(own, in[1]), .taps = taps[0]},
                           .across = {.sources = narrow(own, in[2]), .taps = taps[1]}});
  slide(own, std::array{&made.down, &made.across});
  own.out = {in[0], made.down.targets, made.across.targets};
  return in;
}

shape shape_linear(node& own) {
  const shape& weights = own.numbers("weight").shape;
  if (weights.size() < 2) {
    own.refuse("its weight must have two axes or more");
  }
  own.out = {weights.begin(), weights.end() - 1};
  shape in = own.out;
  in.back() = weights.back();
  if (const std::size_t matrices = size_of(in) / in.back(); matrices > 1) {
    own.windows = {narrow(own, matrices), narrow(own, in.back()), narrow(own, own.out.back())};
  }
  return in;
}

shape shape_flatten(node& own, shape in) {
  const auto axis = [&](const char* field) {
    const double number = own.numbers(field).numbers.front();
    const auto axes = static_cast<double>(in.size());
    return static_cast<std::ptrdiff_t>(
        std::clamp(number < 0 ? number + axes : number, 0.0, std::max(axes - 1, 0.0)));
  };
  const std::ptrdiff_t first = axis("start_dim");
  const std::ptrdiff_t end = std::min(std::max(axis("end_dim"), first) + 1, std::ssize(in));
  own.out = {in.begin(), in.begin() + first};
  own.out.push_back(size_of({in.begin() + first, in.begin() + end}));
  own.out.insert(own.out.end(), in.begin() + end, in.end());
  return in;
}

std::optional<shape> shape_node(node& own, const shape* given) {
  const std::optional<shape> taken = given != nullptr ? std::optional(*given) : std::nullopt;
  switch (own.kind) {
    case kind::input:
    case kind::output:
    case kind::pass:
      return own.out = shape_in(own, "shape");
    case kind::affine:
    case kind::linear:
      return shape_linear(own);
    case kind::conv1d:
    case kind::conv2d:
      return shape_convolution(own, given);
    case kind::sum_pool:
    case kind::average_pool:
      return taken ? std::optional(shape_pool(own, *taken)) : std::nullopt;
    case kind::flatten:
      if (own.has("input_type")) {
        return shape_flatten(own, shape_in(own, "input_type"));
      }
      return taken ? std::optional(shape_flatten(own, *taken)) : std::nullopt;
    default:
      std::optional<shape> in = shape_of_parameters(own);
      in = in ? in : taken;
      own.out = in.value_or(shape());
      return in;
  }
}

}  // namespace

void find_shapes(std::vector<node>& graph) {
  std::vector<std::optional<shape>> taken(graph.size());
  for (bool has_found = true; std::exchange(has_found, false);) {
    for (std::size_t index = 0; index < graph.size(); ++index) {
      node& own = graph[index];
      const auto known = std::ranges::find_if(
          own.sources, [&](std::size_t source) { return taken[source].has_value(); });
      if (!taken[index] && (known != own.sources.end() || own.kind == kind::input)) {
        taken[index] = shape_node(own, known != own.sources.end() ? &graph[*known].out : nullptr);
        has_found = true;
      }
    }
  }
  for (std::size_t index = 0; index < graph.size(); ++index) {
    node& own = graph[index];
    // No Input leads to it, so it has only its own word.
    if (!taken[index] && !(taken[index] = shape_node(own, nullptr))) {
      own.refuse("no Input leads to it, so its shape is not known");
    }
    own.inputs = narrow(own, size_of(*taken[index]));
    narrow(own, size_of(own.out));
  }
  for (std::size_t index = 0; index < graph.size(); ++index) {
    for (const std::size_t source : graph[index].sources) {
      const node& from = graph[source];
      // A Flatten's axes count from that of a batch in some files, and not in others.
      if (from.kind == kind::flatten ? size_of(from.out) != graph[index].inputs
                                     : squeezed(from.out) != squeezed(*taken[index])) {
        graph[index].refuse(fmt::format("it takes {} values, but {} gives {}",
                                        describe(*taken[index]), excerpt(from.name),
                                        describe(from.out)));
      }
    }
  }
}

}  // namespace ganglion::nir
