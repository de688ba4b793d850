#include "backprop/perceptron.hpp"

#include <fmt/format.h>

#include <numeric>

#include "matrices.hpp"

namespace ganglion {

namespace {

/// Glorot and Bengio's range, or for ReLU that of He and others.
uniform initial_range(std::size_t sources, std::size_t targets, bool is_relu) {
  const auto limit =
      static_cast<float>(std::sqrt(6 / static_cast<double>(is_relu ? sources : sources + targets)));
  return {-limit, limit};
}

phase turns_of(std::span<const layer_id> layers, const char* process) {
  phase turns;
  for (const layer_id layer : layers) {
    turns.push_back({layer, process});
  }
  return turns;
}

std::size_t count_values(const perceptron_shape& shape, std::size_t outputs) {
  std::size_t count = std::reduce(shape.hidden.begin(), shape.hidden.end(), shape.inputs + outputs);
  for (const convolution_layer& each : shape.convolutions) {
    count += each.unit_count() + each.channels * (each.taps() + 1);
  }
  return count;
}

}  // namespace

perceptron::perceptron(const perceptron_shape& shape, const task& goal, std::size_t batch)
    : goal_(&goal),
      momentum_(shape.momentum),
      scoring_lanes_(scoring_lanes(count_values(shape, goal.width()))),
      rows_(net_.feed<float>("row", shape.inputs)),
      targets_(net_.feed<float>("target", goal.width())),
      rate_(net_.shared_feed<float>("rate")),
      bias_(net_.constant(1)) {
  const setting output_keys = setting::table({{"momentum", double{shape.momentum}}});
  setting hidden_keys = output_keys;
  hidden_keys.set("activation", activation_names().at(static_cast<std::size_t>(shape.activation)));

  const bool is_relu = shape.activation == activation::relu;
  std::size_t sources = shape.inputs;
  for (const convolution_layer& each : shape.convolutions) {
    add_convolution(each, hidden_keys,
                    initial_range(each.taps(), each.size * each.size * each.channels, is_relu));
    sources = each.unit_count();
  }
  for (const std::size_t size : shape.hidden) {
    add_layer({fmt::format("hidden {}", layers_.size() - kernels_.size() + 1), "backprop-hidden",
               size, hidden_keys},
              initial_range(sources, size, is_relu));
    sources = size;
  }
  constexpr std::array output_types{"backprop-softmax", "backprop-sigmoid", "backprop-linear"};
  add_layer({"output", output_types.at(static_cast<std::size_t>(goal.output())), goal.width(),
             output_keys},
            initial_range(sources, goal.width(), false));

  const layer_id last = layers_.back();
  net_.connect({targets_, last, "target", pattern::one_to_one{}});
  if (goal.output() == output_kind::softmax) {
    net_.connect({net_.reduce(net_.output(last, "z"), "argmax"), last, "peak"});
    net_.connect({net_.output(last, "power"), last, "total"});
  }
  net_.reserve_lanes(std::max(batch, scoring_lanes_));
}

void perceptron::add_convolution(const convolution_layer& shape, setting keys, uniform weights) {
  const channel_id source = last_outputs();
  const std::size_t row = shape.taps() + 1;
  const layer_id kernel = net_.add({.name = fmt::format("kernels {}", kernels_.size() + 1),
                                    .unit_type = "backprop-weight",
                                    .size = shape.channels * row,
                                    .parameters = setting::table({{"momentum", double{momentum_}}}),
                                    .cols = row});
  const auto start_at = [&](value_source first, axis_range cols) {
    net_.connect({bias_, kernel, "in", pattern::complete{}, std::move(first), std::nullopt,
                  net_.at(kernel).shape().part({0, shape.channels}, cols)});
  };
  start_at(weights, {0, shape.taps()});
  start_at(0.0F, {shape.taps(), row});
  keys.set("shares_in", true);
  const layer_id map = net_.add({.name = fmt::format("convolution {}", kernels_.size() + 1),
                                 .unit_type = "backprop-hidden",
                                 .size = shape.unit_count(),
                                 .parameters = std::move(keys),
                                 .sites = {{.name = "in", .type = "pairs"}}});
  net_.connect({rate_, kernel, "rate"});
  net_.connect({rate_, map, "rate"});

  // Of the three units in a use, each hears the other two.
  enum end { weight, target, input };
  const std::vector<convolution_layer::use> uses = shape.uses();
  const std::array channels{net_.output(kernel, "y"), net_.output(map, "delta"), source};
  const auto join = [&](end hearer, layer_id layer, const char* site) {
    for (const end heard : {weight, target, input}) {
      if (heard == hearer) {
        continue;
      }
      std::vector<pattern::edge> edges;
      for (const auto& each : uses) {
        if (const std::array ends{each.weight, each.target, each.source.value_or(0)};
            each.source || (heard != input && hearer != input)) {
          edges.push_back({ends.at(heard), ends.at(hearer)});
        }
      }
      net_.connect({channels.at(heard), layer, site, pattern::edges::of(std::move(edges))});
    }
  };
  join(target, map, "in");
  join(weight, kernel, "gradient");
  if (!layers_.empty()) {
    net_.at(layers_.back()).parameters.set("shares_back", true);
    net_.at(layers_.back()).sites.push_back({.name = "back", .type = "pairs"});
    join(input, layers_.back(), "back");
  }
  kernels_.push_back(kernel);
  layers_.push_back(map);
}

void perceptron::add_layer(layer description, uniform weights) {
  const channel_id source = last_outputs();
  const layer_id added = net_.add(std::move(description));
  const projection_id forward = net_.connect({source, added, "in", pattern::complete{}, weights});
  net_.connect({bias_, added, "in", pattern::complete{}, 0.0F});
  net_.connect({rate_, added, "rate"});
  if (!layers_.empty()) {
    net_.connect({net_.output(added, "delta"), layers_.back(), "back", pattern::mirror{forward}});
  }
  layers_.push_back(added);
}

std::vector<phase> perceptron::forward_phases() const {
  std::vector<phase> phases;
  if (!kernels_.empty()) {
    phases.push_back(turns_of(kernels_, "forward"));
  }
  for (const layer_id layer : layers_) {
    phases.push_back({{layer, "forward"}});
  }
  if (goal_->output() == output_kind::softmax) {
    phases.push_back({{layers_.back(), "raise"}});
    phases.push_back({{layers_.back(), "normalise"}});
  }
  return phases;
}

void perceptron::train(host& net, const timing& pace, const examples& part, batch_run batches,
                       float rate, const std::function<std::size_t(std::size_t)>& row_at) const {
  const auto row_of = [&](std::uint64_t step, std::size_t lane) {
    return row_at(batches.row(step, lane));
  };
  const auto fill_targets = [&, width = goal_->width()](std::uint64_t step,
                                                        std::span<float> lanes) {
    for (std::size_t lane = 0; lane < batches.lanes; ++lane) {
      goal_->write_scaled_targets(part, row_of(step, lane), lanes.subspan(lane * width, width));
    }
  };
  plan batch{
      .phases = forward_phases(),
      .timing = pace,
      .feeders = {feed_rows(rows_, part.inputs, row_of), feeder::of<float>(targets_, fill_targets),
                  feeder::of<float>(rate_, [rate](auto, auto value) { value[0] = rate; })}};
  for (std::size_t index = layers_.size(); index-- > 0;) {
    batch.phases.push_back({{layers_[index], "backward"}});
  }
  if (!kernels_.empty()) {
    batch.phases.push_back(turns_of(kernels_, "backward"));
  }
  net.set_lanes(batches.lanes);
  net.repeat(batch, batches.steps);
}

matrix perceptron::predict(host& net, const matrix& inputs,
                           std::span<const std::size_t> rows) const {
  matrix outputs{0, goal_->width()};
  outputs.values.reserve(rows.size() * outputs.cols);
  const plan batch{.phases = forward_phases(),
                   .feeders = {feed_rows(rows_, inputs, [&](auto, std::size_t lane) {
                     return rows[outputs.rows + lane];
                   })}};
  while (outputs.rows < rows.size()) {
    net.set_lanes(std::min(scoring_lanes_, rows.size() - outputs.rows));
    net.repeat(batch, 1);
    const matrix by_row = transposed(gather_matrix(net, layers_.back(), "y"));
    outputs.values.insert(outputs.values.end(), by_row.values.begin(), by_row.values.end());
    outputs.rows += by_row.rows;
  }
  goal_->unscale(outputs);
  return outputs;
}

std::vector<matrix> perceptron::weights(host& net) const {
  std::vector<matrix> all;
  all.reserve(layers_.size());
  for (const layer_id kernel : kernels_) {
    all.push_back(gather_matrix(net, kernel, "in.weights"));
    all.back().cols = net_.at(kernel).cols;
    all.back().rows /= all.back().cols;
  }
  for (const layer_id layer : std::span(layers_).subspan(kernels_.size())) {
    all.push_back(gather_matrix(net, layer, "in.weights"));
  }
  return all;
}

void perceptron::set_weights(host& net, std::span<const matrix> layers) const {
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const bool is_shared = index < kernels_.size();
    net.assign(
        is_shared ? kernels_[index] : layers_[index], "in.weights",
        field_values::of(transposed(layers[index]).values, is_shared ? 1 : layers[index].rows));
  }
}

}  // namespace ganglion
