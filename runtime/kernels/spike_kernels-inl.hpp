// The kernels of spiking nets.
// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_SPIKE_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_SPIKE_KERNELS_INL
#undef GANGLION_SPIKE_KERNELS_INL
#else
#define GANGLION_SPIKE_KERNELS_INL
#endif

#include <hwy/highway.h>

#include "kernels/kernels.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

/// The finaliser of MurmurHash3, which spreads each bit over all 32, one to one.
template <class Tag>
HWY_INLINE hn::Vec<Tag> mix_bits(Tag words, hn::Vec<Tag> x) {
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(words, 0x85ebca6bU));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), hn::Set(words, 0xc2b2ae35U));
  return hn::Xor(x, hn::ShiftRight<16>(x));
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of vector types

/// For `Count` vectors of neurons, which share each threshold's load.
template <std::size_t Count, class Tag>
HWY_INLINE void add_poisson_at(Tag reals, const poisson_step& train, std::size_t first,
                               float* inputs) {
  const hn::RebindToUnsigned<Tag> words;
  const hn::RebindToSigned<Tag> wholes;
  const std::size_t lanes = hn::Lanes(reals);
  hn::Vec<decltype(wholes)> luck[Count];
  hn::Vec<decltype(wholes)> missed[Count];
  for (std::size_t part = 0; part < Count; ++part) {
    const auto members = hn::LoadU(words, train.members.data() + first + part * lanes);
    const auto once = mix_bits(words, hn::Add(members, hn::Set(words, train.keys[0])));
    luck[part] = hn::BitCast(wholes, mix_bits(words, hn::Xor(once, hn::Set(words, train.keys[1]))));
    missed[part] = hn::Zero(wholes);
  }
  // Signed comparisons are quicker, and random bits are as random with their top one turned.
  const auto threshold = [&](std::size_t index) HWY_ATTR {
    return hn::Set(wholes, static_cast<std::int32_t>(train.thresholds[index] ^ 0x80000000U));
  };
  std::size_t tried = 0;
  const auto try_up_to = [&](std::size_t end) HWY_ATTR {
    for (; tried < end; ++tried) {
      const auto limit = threshold(tried);
      for (std::size_t part = 0; part < Count; ++part) {
        missed[part] = hn::Add(missed[part], hn::VecFromMask(wholes, hn::Lt(luck[part], limit)));
      }
    }
  };
  try_up_to(train.usual);
  auto greatest = luck[0];
  for (std::size_t part = 1; part < Count; ++part) {
    greatest = hn::Max(greatest, luck[part]);
  }
  if (tried < train.thresholds.size() && !hn::AllTrue(wholes, hn::Lt(greatest, threshold(tried)))) {
    try_up_to(train.thresholds.size());
  }
  const auto most = hn::Set(wholes, static_cast<std::int32_t>(train.least + tried));
  for (std::size_t part = 0; part < Count; ++part) {
    float* const at = inputs + first + part * lanes;
    const auto counts = hn::ConvertTo(reals, hn::Add(most, missed[part]));
    hn::StoreU(hn::Add(hn::LoadU(reals, at), hn::Mul(counts, hn::Set(reals, train.weight))), reals,
               at);
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

inline void add_poisson(const poisson_step& given, float* inputs) {
  const poisson_step train = given;  // A copy, which no store can change.
  std::size_t first = 0;
  for (; first + 4 * width <= train.members.size(); first += 4 * width) {
    add_poisson_at<4>(floats, train, first, inputs);
  }
  for (; first < train.members.size(); ++first) {
    add_poisson_at<1>(hn::CappedTag<float, 1>(), train, first, inputs);
  }
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
