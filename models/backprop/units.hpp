#pragma once

// The units of back-propagation. Each keeps its incoming weights, and a hidden one also keeps a
// copy of its outgoing weights, over which the errors come back. Both ends of a connection apply
// the same update, so the copies never differ and no sum is split between PEs.

#include <ganglion/reduction.hpp>
#include <ganglion/unit.hpp>

namespace ganglion {

enum class activation { sigmoid, tanh, relu };
enum class output_kind { softmax, sigmoid, linear };

inline const std::vector<std::string>& activation_names() {
  static const std::vector<std::string> names{"sigmoid", "tanh", "relu"};
  return names;
}

inline activation read_activation(parameters& keys) {
  return keys.choice<activation>("activation", "of the hidden units", activation_names());
}

inline float read_momentum(parameters& keys) {
  return keys.real("momentum", "the share of each change that carries over to the next",
                   {.fallback = 0.9, .min = 0, .below = 1});
}

struct learning_unit : unit_type {
  using unit_type::unit_type;

  float momentum = read_momentum(keys());
  weighted_sum in{this, "in"};
  signal<float> rate{this, "rate"};
  output<float> y{this, "y"};
  output<float> delta{this, "delta"};  ///< The loss's derivative by `in`.
};

struct hidden_unit : learning_unit {
  using learning_unit::learning_unit;

  weighted_sum back{this, "back"};
  bool shares_in = keys().flag("shares_in", "whether its incoming weights are units");
  bool shares_back = keys().flag("shares_back", "whether its outgoing weights are units");

  void define() override {
    switch (read_activation(keys())) {
      case activation::sigmoid:
        return define([](float x) { return maths::sigmoid(x); },
                      [](float out) { return out * (1 - out); });
      case activation::tanh:
        return define([](float x) { return maths::tanh(x); },
                      [](float out) { return 1 - out * out; });
      case activation::relu:
        return define([](float x) { return x < 0 ? 0.0F : x; },
                      [](float out) { return out > 0 ? 1.0F : 0.0F; });
    }
  }

  /// `slope` takes the value of `function`.
  template <class Function, class Slope>
  void define(Function function, Slope slope) {
    process("forward").when_fresh(in).reads_only(in).posts_only(y).run(
        [this, function](unit u) { y[u] = function(in[u]); });
    process_builder backward = process("backward");
    // No kernel may read a unit at a picture's edge, and its `back` is then never fresh.
    (shares_back ? backward.when_fresh(rate) : backward.when_fresh(back, rate))
        .reads_only(back)
        .posts_only(delta)
        .run([this, slope](unit u) { delta[u] = back[u] * slope(y[u]); });
    if (!shares_in) {
      backward.then(in.learn(delta, rate, momentum));
    }
    if (!shares_back) {
      backward.then(back.learn(y, rate, momentum));
    }
  }
};

/// A shared weight. Its value is the weight of its one connection, which comes from a constant 1.
struct weight_unit : learning_unit {
  using learning_unit::learning_unit;

  site gradient{this, "gradient", "pairs"};

  void define() override {
    process("forward").reads_only(in).posts_only(y).run([this](unit u) { y[u] = in[u]; });
    process("backward")
        .when_fresh(rate)
        .reads_only(gradient)
        .posts_only()
        .run([this](unit u) { delta[u] = gradient[u]; })
        .then(in.learn(delta, rate, momentum));
  }
};

struct output_unit : learning_unit {
  using learning_unit::learning_unit;

  weighted_sum target{this, "target"};

  template <class Slope>
  void define_backward(Slope slope) {
    process("backward")
        .when_fresh(target, rate)
        .reads_only(target)
        .posts_only(delta)
        .run([this, slope](unit u) { delta[u] = (y[u] - target[u]) * slope(y[u]); })
        .then(in.learn(delta, rate, momentum));
  }
};

/// A linear or sigmoid output. Its loss is half the squared error.
template <bool IsSigmoid>
struct regression_unit : output_unit {
  using output_unit::output_unit;

  void define() override {
    process("forward").when_fresh(in).reads_only(in).posts_only(y).run(
        [this](unit u) { y[u] = IsSigmoid ? maths::sigmoid(in[u]) : in[u]; });
    define_backward([](float out) { return IsSigmoid ? out * (1 - out) : 1.0F; });
  }
};

/// y = exp(z) / Σ exp(z), with cross-entropy as its loss. The units first hear the greatest z, so
/// that no power overflows, and then each adds up all the powers in id order.
struct softmax_unit : output_unit {
  using output_unit::output_unit;

  output<float> z{this, "z"};
  signal<extreme> peak{this, "peak"};
  output<float> power{this, "power"};
  weighted_sum total{this, "total"};

  void define() override {
    process("forward").when_fresh(in).reads_only(in).posts_only(z).run(
        [this](unit u) { z[u] = in[u]; });
    process("raise").when_fresh(peak).reads_only().posts_only(power).run(
        [this](unit u) { power[u] = maths::exp(z[u] - peak[u].value); });
    process("normalise").when_fresh(total).reads_only(total).posts_only(y).run([this](unit u) {
      y[u] = power[u] / total[u];
    });
    define_backward([](float) { return 1.0F; });
  }
};

}  // namespace ganglion
