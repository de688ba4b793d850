#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ganglion {

/// Names one random number, such as that of a unit in a tick.
struct draw {
  std::uint32_t subject = 0;
  std::uint64_t moment = 0;
  std::uint32_t variant = 0;
};

/// Random numbers as a pure function (Philox 4x32) of seed, purpose and draw. It has no state, so
/// no result depends on who asks, or in which order.
class randomness {
public:
  randomness(std::uint64_t seed, std::string_view purpose, std::uint64_t instance = 0);

  /// In [0, 1).
  float uniform(draw which) const;
  /// In (0, 1], with 53 bits.
  double fine_uniform(draw which) const;
  /// With mean 0 and deviation 1.
  double normal(draw which) const;
  /// In [0, bound). Requires bound > 0.
  std::uint32_t below(std::uint32_t bound, draw which) const;
  /// 0 to count - 1, shuffled anew for each `moment`.
  std::vector<std::uint32_t> permutation(std::size_t count, std::uint64_t moment) const;

  // These two draw for a run of moments from that of `first`, several times as fast as one by one.

  void uniform(draw first, std::span<float> values) const;
  /// As `below`, with one more than the moment for a bound. That must fit 32 bits.
  void up_to_moment(draw first, std::span<std::uint32_t> values) const;

private:
  std::array<std::uint64_t, 2> bits(draw which, std::uint32_t attempt = 0) const;
  template <class Take>
  void for_each_moment(draw first, std::size_t count, Take take) const;

  std::uint64_t key_;
};

/// XXH3, which is the same in every version and on every machine.
std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed);

/// Spreads every bit of `value` over the result, one to one.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

}  // namespace ganglion
