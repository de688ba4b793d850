#pragma once

// The C library's functions differ between versions and instruction sets. These use only
// operations that IEEE 754 defines exactly, so they give the same bits everywhere. The float ones
// have no branches, so loops that call them vectorise.

#include <bit>
#include <cmath>
#include <cstdint>

namespace ganglion::maths {

namespace detail {

/// (e^r - 1 - r) / r², by Taylor's series, for |r| <= ln(2) / 2.
inline float exp_remainder(float r) {
  // In pairs, since one long chain of operations would leave the processor waiting.
  const float high = std::fma(1.0F / 5040, r, 1.0F / 720);
  const float middle = std::fma(1.0F / 120, r, 1.0F / 24);
  const float low = std::fma(1.0F / 6, r, 0.5F);
  return std::fma(std::fma(high, r * r, middle), r * r, low);
}

/// x = n ln(2) + r, with `fraction` = e^r - 1.
struct reduced_power {
  std::int32_t n;
  float fraction;
};

inline reduced_power reduce_power(float x) {
  // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the low bits.
  constexpr float rounder = 12582912.0F;
  constexpr float ln2_high = 0.693145751953125F;
  constexpr float ln2_low = 1.42860682030941723e-6F;
  const float shifted = std::fma(x, 1.44269504088896341F, rounder);
  const float n = shifted - rounder;
  const float r = std::fma(n, -ln2_low, std::fma(n, -ln2_high, x));
  const auto whole = std::bit_cast<std::uint32_t>(shifted) - std::bit_cast<std::uint32_t>(rounder);
  return {static_cast<std::int32_t>(whole), std::fma(exp_remainder(r), r * r, r)};
}

/// Requires -126 <= n <= 127 for a meaningful result.
inline float power_of_two(std::int32_t n) {
  return std::bit_cast<float>((static_cast<std::uint32_t>(n) + 127U) << 23U);
}

}  // namespace detail

/// e^x within 2 ulp. It is 0 below -86.5, so never denormal, and infinite above 88.72.
inline float exp(float x) {
  const auto power = detail::reduce_power(x);
  // Scaling by 2^(n - 1) and doubling the rest reaches the largest floats, where n is 128.
  const float rest = std::fma(power.fraction, 2.0F, 2.0F);
  const auto halved = static_cast<std::int32_t>(static_cast<std::uint32_t>(power.n) - 1U);
  const float beyond = x > 0 ? HUGE_VALF : 0.0F;
  return x < -86.5F || x > 89.0F ? beyond : rest * detail::power_of_two(halved);
}

/// The same bits as `exp` from -86.5 to 88, in fewer operations. Elsewhere it gives nonsense.
inline float exp_within_range(float x) {
  const auto power = detail::reduce_power(x);
  return (power.fraction + 1.0F) * detail::power_of_two(power.n);
}

/// 1 / (1 + e^-x).
inline float sigmoid(float x) {
  return 1.0F / (1.0F + exp(-x));
}

/// Within 4 ulp, near zero too.
inline float tanh(float x) {
  const float doubled = 2.0F * std::fabs(x);
  const auto power = detail::reduce_power(doubled > 20.0F ? 20.0F : doubled);
  const float scale = detail::power_of_two(power.n);
  const float grown = std::fma(power.fraction, scale, scale - 1.0F);  // e^2|x| - 1
  return std::copysign(grown / (grown + 2.0F), x);
}

/// e^x in double precision, for schedules and other work outside units.
double exp(double x);

/// The natural logarithm in double precision.
double log(double x);

}  // namespace ganglion::maths
