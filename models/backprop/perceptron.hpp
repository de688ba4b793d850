#pragma once

#include "backprop/convolution.hpp"
#include "backprop/task.hpp"
#include "batches.hpp"

namespace ganglion {

struct perceptron_shape {
  std::size_t inputs;
  std::vector<std::size_t> hidden;
  ganglion::activation activation;
  float momentum;
  std::vector<convolution_layer> convolutions;  ///< They come first.
};

/// A multi-layer perceptron: its description, and the plans that drive it.
class perceptron {
public:
  /// `goal` must outlive it.
  perceptron(const perceptron_shape& shape, const task& goal, std::size_t batch);

  const network& description() const { return net_; }

  /// Takes a step of gradient descent for each of `batches`. `row_at` gives the row of `part` for
  /// each position that they name. Throws `run_error` if the errors stop being finite.
  void train(host& net, const timing& pace, const examples& part, batch_run batches, float rate,
             const std::function<std::size_t(std::size_t)>& row_at) const;
  /// The outputs for some rows of `inputs`.
  matrix predict(host& net, const matrix& inputs, std::span<const std::size_t> rows) const;
  /// For each layer, a row for each of its units or channels: their weights, and then the bias.
  /// Throws `run_error` if one is not finite.
  std::vector<matrix> weights(host& net) const;
  /// Takes them the other way round, with a column for each unit.
  void set_weights(host& net, std::span<const matrix> layers) const;

private:
  void add_convolution(const convolution_layer& shape, setting keys, uniform weights);
  void add_layer(layer description, uniform weights);
  /// What the next layer reads.
  channel_id last_outputs() { return layers_.empty() ? rows_ : net_.output(layers_.back(), "y"); }
  std::vector<phase> forward_phases() const;

  const task* goal_;
  network net_;
  std::vector<layer_id> layers_;
  std::vector<layer_id> kernels_;  ///< The weights of the first layers.
  float momentum_;
  std::size_t scoring_lanes_;
  channel_id rows_;
  channel_id targets_;
  channel_id rate_;
  channel_id bias_;
};

}  // namespace ganglion
