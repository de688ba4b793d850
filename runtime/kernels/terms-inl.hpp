// One term of a sum, with the same bits on every target.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_TERMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_TERMS_INL
#undef GANGLION_TERMS_INL
#else
#define GANGLION_TERMS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cmath>

#include "kernels/kernels.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

/// a b + c with one rounding. Highway's own rounds twice where the processor has no such operation.
template <class Tag>
HWY_INLINE hn::Vec<Tag> fused([[maybe_unused]] Tag tag, hn::Vec<Tag> a, hn::Vec<Tag> b,
                              hn::Vec<Tag> c) {
#if HWY_NATIVE_FMA
  return hn::MulAdd(a, b, c);
#else
  std::array<std::array<float, hn::MaxLanes(Tag())>, 3> parts{};
  hn::StoreU(a, tag, parts[0].data());
  hn::StoreU(b, tag, parts[1].data());
  hn::StoreU(c, tag, parts[2].data());
  for (std::size_t i = 0; i < parts[0].size(); ++i) {
    parts[2][i] = std::fma(parts[0][i], parts[1][i], parts[2][i]);
  }
  return hn::LoadU(tag, parts[2].data());
#endif
}

template <summand Term, class Tag>
HWY_INLINE hn::Vec<Tag> add_term(Tag tag, hn::Vec<Tag> x, hn::Vec<Tag> w, hn::Vec<Tag> sum) {
  if constexpr (Term == summand::product) {
    return fused(tag, x, w, sum);
  } else {
    const auto difference = hn::Sub(x, w);
    return fused(tag, difference, difference, sum);
  }
}

/// `add_term`, but for the units whose hole is `place`.
template <summand Term, class Tag>
HWY_INLINE hn::Vec<Tag> add_term_unless(Tag tag, const std::uint32_t* holes, std::size_t place,
                                        hn::Vec<Tag> x, hn::Vec<Tag> w, hn::Vec<Tag> sum) {
  constexpr hn::RebindToUnsigned<Tag> places;
  const auto is_hole =
      hn::Eq(hn::LoadU(places, holes), hn::Set(places, static_cast<std::uint32_t>(place)));
  return hn::IfThenElse(hn::RebindMask(tag, is_hole), sum, add_term<Term>(tag, x, w, sum));
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
