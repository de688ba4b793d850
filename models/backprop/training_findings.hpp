#pragma once

#include <ganglion/findings.hpp>

#include "backprop/task.hpp"

namespace ganglion {

struct curve_point {
  double epoch;
  score train;
  std::optional<score> test;  ///< If there are labelled rows that it does not train on.
};

void remember_curve(memo& notes, std::vector<curve_point>& curve);

struct trained_perceptron {
  std::vector<matrix> weights;
  std::vector<curve_point> curve;  ///< The last point is of the trained net.
  matrix test_outputs;
  std::optional<std::array<std::size_t, 3>> first_picture;  ///< Of a row of the first weights.
};

findings describe_training(trained_perceptron net, const task& goal, const dataset& data);

}  // namespace ganglion
