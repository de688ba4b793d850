// A convolution that goes by its sources, so that those which are 0 cost nothing.
// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_CONVOLUTION_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_CONVOLUTION_KERNELS_INL
#undef GANGLION_CONVOLUTION_KERNELS_INL
#else
#define GANGLION_CONVOLUTION_KERNELS_INL
#endif

#include <hwy/highway.h>

#include "kernels/kernels.hpp"
#include "kernels/terms-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

inline void scatter_sources(const source_scatter& pass, std::span<const active_source> sources) {
  const hn::CappedTag<float, scatter_channels> some;
  const std::size_t channels = pass.channels;
  for (const active_source& source : sources) {
    const auto x = hn::Set(some, source.value);
    const float* const weights = pass.weights + source.first_weight;
    float* const sums = pass.sums + source.first_sum;
    for (const scatter_tap tap :
         pass.taps.subspan(pass.tap_starts[source.place],
                           pass.tap_starts[source.place + 1] - pass.tap_starts[source.place])) {
      if (channels == 1) {
        sums[tap.sum] = std::fma(source.value, weights[tap.weight], sums[tap.sum]);
        continue;
      }
      for (std::size_t channel = 0; channel < channels; channel += hn::Lanes(some)) {
        float* const sum = sums + tap.sum + channel;
        hn::StoreU(
            fused(some, x, hn::LoadU(some, weights + tap.weight + channel), hn::LoadU(some, sum)),
            some, sum);
      }
    }
  }
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
