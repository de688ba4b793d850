#include "nil/code/maths_functions.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include <ganglion/maths.hpp>

namespace ganglion::nil {

namespace {

/// By Taylor's series, which starts at x to the `power` 0 for the cosine, and 1 for the sine.
double wave(double x, int power) {
  const double angle = std::remainder(x, 2 * std::numbers::pi);
  double term = power == 0 ? 1 : angle;
  double sum = term;
  for (; power < 30; power += 2) {
    term *= -angle * angle / ((power + 1) * (power + 2));
    sum += term;
  }
  return sum;
}

double raised(double base, double power) {
  if (power == 0 || base == 1) {
    return 1;
  }
  const double size = maths::exp(power * maths::log(std::fabs(base)));
  if (base >= 0) {
    return size;
  }
  if (power != std::floor(power)) {
    return NAN;
  }
  return std::fmod(power, 2) == 0 ? size : -size;
}

using enum maths_function::gives;

constexpr std::array functions{
    maths_function{"exp", 1, real, [](double x, double) { return maths::exp(x); }},
    maths_function{"log", 1, real, [](double x, double) { return maths::log(x); }},
    maths_function{"sqrt", 1, real, [](double x, double) { return std::sqrt(x); }},
    maths_function{"pow", 2, real, raised},
    maths_function{"sin", 1, real, [](double x, double) { return wave(x, 1); }},
    maths_function{"cos", 1, real, [](double x, double) { return wave(x, 0); }},
    maths_function{"tanh", 1, real,
                   [](double x, double) -> double { return maths::tanh(static_cast<float>(x)); }},
    maths_function{
        "sigmoid", 1, real,
        [](double x, double) -> double { return maths::sigmoid(static_cast<float>(x)); }},
    maths_function{"floor", 1, integer, [](double x, double) { return std::floor(x); }},
    maths_function{"ceil", 1, integer, [](double x, double) { return std::ceil(x); }},
    maths_function{"round", 1, integer, [](double x, double) { return std::round(x); }},
    maths_function{"abs", 1, as_its_arguments, [](double x, double) { return std::fabs(x); }},
    maths_function{"min", 2, as_its_arguments, [](double x, double y) { return y < x ? y : x; }},
    maths_function{"max", 2, as_its_arguments, [](double x, double y) { return y > x ? y : x; }},
    maths_function{"mod", 2, as_its_arguments, [](double x, double y) { return std::fmod(x, y); }}};

}  // namespace

std::span<const maths_function> maths_functions() {
  return functions;
}

}  // namespace ganglion::nil
