#include <fmt/format.h>

#include <numbers>

#include <ganglion/nil_unit.hpp>

#include "nil/code/interpreter.hpp"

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

}  // namespace

void fail_as_no_int(double value, offset place) {
  throw operation_fault{place, std::isnan(value)
                                   ? "this is no number, so no int can hold it"
                                   : fmt::format("{} is more than an int can hold", value)};
}

void fail_as_outside(std::int32_t index, std::int32_t length, offset place) {
  throw operation_fault{place, describe_bad_index(index, "{}", length)};
}

std::int32_t quotient(double dividend, double divisor, offset place) {
  if (divisor == 0) {
    throw operation_fault{place, "this divides an int by 0"};
  }
  return whole(dividend / divisor, place);
}

std::int32_t flatten(std::int32_t row, std::int32_t col, std::int32_t rows, std::int32_t cols,
                     offset place) {
  if (row < 1 || row > rows || col < 1 || col > cols) {
    throw operation_fault{
        place, fmt::format("the index {}:{} lies outside {{}}[1..{}:1..{}]", row, col, rows, cols)};
  }
  return (row - 1) * cols + col;
}

double functions::mod(double x, double y) {
  // Most are of counters, for which `fmod` takes ten times as long.
  if (x > 0 && x <= INT32_MAX && y >= 1 && y <= INT32_MAX) {
    const auto dividend = static_cast<std::int32_t>(x);
    const auto divisor = static_cast<std::int32_t>(y);
    if (dividend == x && divisor == y) {
      return dividend % divisor;
    }
  }
  return std::fmod(x, y);
}

double functions::pow(double base, double power) {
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

double functions::sin(double x) {
  return wave(x, 1);
}

double functions::cos(double x) {
  return wave(x, 0);
}

element_type cells_field::element_for(std::size_t count) {
  return {count * sizeof(double), &typeid(cells_field), element_of<double>().make_canonical};
}

float unit_parts::chance(double low, double high, unit u, std::uint32_t& draws) const {
  constexpr unsigned draw_bits = 20;
  const float luck =
      block->random.uniform({block->members[u.index()], block->tick,
                             static_cast<std::uint32_t>(u.lane() << draw_bits) + ++draws});
  return static_cast<float>(low + (high - low) * luck);
}

std::uint64_t unit_parts::give_up_if_asked(offset place) const {
  if (block->should_give_up()) {
    throw operation_fault{place, "this loop was still running when the run was asked to stop"};
  }
  return 4096;
}

}  // namespace ganglion::nil
