// The kernels that pass over one value of each unit.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_SCAN_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_SCAN_KERNELS_INL
#undef GANGLION_SCAN_KERNELS_INL
#else
#define GANGLION_SCAN_KERNELS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <ganglion/random.hpp>

#include "kernels/kernels.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

/// Infinity if there is none below that.
HWY_INLINE float least_of(const float* values, index_range range) {
  // Not `Min`, whose answer for NaN differs between targets.
  const auto lesser = [](vector a, vector least)
                          HWY_ATTR { return hn::IfThenElse(hn::Lt(a, least), a, least); };
  vector first = hn::Set(floats, std::numeric_limits<float>::infinity());
  vector second = first;
  vector third = first;
  vector fourth = first;
  for (; range.first + 4 * width <= range.end; range.first += 4 * width) {
    first = lesser(hn::LoadU(floats, values + range.first), first);
    second = lesser(hn::LoadU(floats, values + range.first + width), second);
    third = lesser(hn::LoadU(floats, values + range.first + 2 * width), third);
    fourth = lesser(hn::LoadU(floats, values + range.first + 3 * width), fourth);
  }
  float least =
      hn::GetLane(hn::MinOfLanes(floats, lesser(lesser(first, second), lesser(third, fourth))));
  for (; range.first < range.end; ++range.first) {
    least = values[range.first] < least ? values[range.first] : least;
  }
  return least;
}

inline std::size_t find_least(const float* values, std::size_t count) {
  constexpr std::size_t part_size = 512;  // Only the best part is read a second time.
  float least = std::numeric_limits<float>::infinity();
  std::size_t index = count;
  for (std::size_t first = 0; first < count; first += part_size) {
    if (const float found = least_of(values, {first, std::min(first + part_size, count)});
        found < least) {
      least = found;
      index = first;
    }
  }
  if (index == count) {
    return 0;
  }
  while (index + width <= count &&
         hn::AllFalse(floats, hn::Eq(hn::LoadU(floats, values + index), hn::Set(floats, least)))) {
    index += width;
  }
  return std::find(values + index, values + count, least) - values;
}

/// x - x has no bit set, unless x is infinite or NaN. The compiler vectorises the loop.
inline bool all_finite(const float* values, std::size_t count) {
  std::uint32_t bits = 0;
#pragma GCC unroll 8
  for (std::size_t index = 0; index < count; ++index) {
    const float value = values[index];
    bits |= std::bit_cast<std::uint32_t>(value - values[index]);
  }
  return bits == 0;
}

#if HWY_TARGET != HWY_SCALAR
/// Adds the hashes of whole vectors of values to `sum`, and returns how many values that were. Few
/// targets can multiply 64 bits, and what the compiler makes of `scramble` there is slow.
inline std::size_t hash_vectors(std::uint64_t key, std::span<const std::uint32_t> members,
                                const float* values, std::uint64_t& sum) {
  constexpr hn::RebindToUnsigned<panel_tag> halves;
  constexpr hn::Repartition<std::uint64_t, panel_tag> wholes;
  using whole_vector = hn::Vec<decltype(wholes)>;
  const auto times = [&](whole_vector a, std::uint64_t b) HWY_ATTR {
    const auto low_product = [&](whole_vector x, std::uint64_t y) HWY_ATTR {
      return hn::MulEven(hn::BitCast(halves, x), hn::BitCast(halves, hn::Set(wholes, y)));
    };
    const auto cross = hn::Add(low_product(a, b >> 32U), low_product(hn::ShiftRight<32>(a), b));
    return hn::Add(low_product(a, b), hn::ShiftLeft<32>(cross));
  };
  const auto hash = [&](hn::Vec<decltype(halves)> pairs) HWY_ATTR {
    auto value = hn::Xor(hn::BitCast(wholes, pairs), hn::Set(wholes, key));
    value = times(hn::Xor(value, hn::ShiftRight<30>(value)), 0xbf58476d1ce4e5b9U);
    value = times(hn::Xor(value, hn::ShiftRight<27>(value)), 0x94d049bb133111ebU);
    return hn::Xor(value, hn::ShiftRight<31>(value));
  };
  const vector nan = hn::Set(floats, std::numeric_limits<float>::quiet_NaN());
  auto sums = hn::Zero(wholes);
  std::size_t index = 0;
  for (; index + width <= members.size(); index += width) {
    const vector value = hn::LoadU(floats, values + index);
    const auto bits = hn::BitCast(halves, hn::IfThenElse(hn::Eq(value, value), value, nan));
    const auto ids = hn::LoadU(halves, &members[index]);
    sums = hn::Add(sums, hn::Add(hash(hn::InterleaveLower(halves, bits, ids)),
                                 hash(hn::InterleaveUpper(halves, bits, ids))));
  }
  sum += hn::GetLane(hn::SumOfLanes(wholes, sums));
  return index;
}
#endif

inline std::uint64_t hash_floats(std::uint64_t key, std::span<const std::uint32_t> members,
                                 const float* values) {
  std::uint64_t sum = 0;
  std::size_t index = 0;
#if HWY_TARGET != HWY_SCALAR
  index = members.size() >= width ? hash_vectors(key, members, values, sum) : 0;
#endif
  for (; index < members.size(); ++index) {
    const float value =
        std::isnan(values[index]) ? std::numeric_limits<float>::quiet_NaN() : values[index];
    sum += scramble(key ^ (std::uint64_t{members[index]} << 32U | std::bit_cast<uint32_t>(value)));
  }
  return sum;
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
