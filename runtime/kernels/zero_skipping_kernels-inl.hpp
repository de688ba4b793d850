// Dense weights and a batch whose inputs are largely 0, as pixels, categories and ReLUs are.
//
// A term of 0 times a finite number leaves a sum as it is, except that it may turn -0 into +0. So
// these kernels give the bits of the dense ones: where a factor is not finite, or a sum comes out
// as -0, they take every term.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_ZERO_SKIPPING_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_ZERO_SKIPPING_KERNELS_INL
#undef GANGLION_ZERO_SKIPPING_KERNELS_INL
#else
#define GANGLION_ZERO_SKIPPING_KERNELS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <utility>

#include "kernels/dense_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

/// A bit for each of up to 64 terms of a sum.
using term_set = std::uint64_t;
constexpr std::size_t set_terms = 64;
/// With fewer, it does not pay to copy and check the weights.
constexpr std::size_t lanes_min = 8;

// A tile is one row of sums, since each row skips other terms, and each term loads all its vectors.
// Those must stay in the L1 cache, beside the inputs and sums that pass through it.
constexpr std::size_t cached_panel_terms = 16384 / (panel_units * sizeof(float));
constexpr std::size_t cached_terms = std::min(cached_panel_terms / single_tile_panels, set_terms);
/// A gradient has a term for each lane, and takes them all in one pass.
constexpr std::size_t gradient_tile_panels =
    std::min(cached_panel_terms / set_terms, single_tile_panels);

inline hn::Mask<panel_tag> is_not_zero(const float* values) {
  return hn::Not(hn::Eq(hn::LoadU(floats, values), hn::Zero(floats)));  // `Ne` would miss NaN.
}

/// Requires a `count` of at most 64.
HWY_INLINE term_set find_nonzero(const float* values, std::size_t count) {
  term_set found = 0;
  const std::size_t whole = count - count % width;
  _Pragma("GCC unroll 8") for (std::size_t at = 0; at < whole; at += width) {
    std::array<std::uint8_t, sizeof(term_set)> bits{};
    hn::StoreMaskBits(floats, is_not_zero(values + at), bits.data());
    // Only the bytes that were stored, since a wider load would have to wait for them.
    found |= (bits[0] | (width > 8 ? term_set{bits[1]} << 8U : 0)) << at;
  }
  for (std::size_t at = whole; at < count; ++at) {
    found |= term_set{values[at] != 0 ? 1U : 0U} << at;
  }
  return found;
}

/// Judged by a few lanes, which is enough, since the bits are the same either way.
inline bool is_worth_skipping(source_values x, std::size_t sources, std::size_t lanes,
                              index_range panels, std::size_t tile_panels) {
  constexpr std::size_t samples = 4;
  const std::size_t count = panels.end - panels.first;
  if (lanes < lanes_min || sources < set_terms) {
    return false;
  }
  // In cycles. A dense term takes one for two vectors. One that is not skipped waits for the last
  // multiply-add of its sum, however few vectors its tile has.
  const std::size_t tiles = count / tile_panels + std::popcount(count % tile_panels);
  const std::size_t kept_term_cycles = 6 * tiles;
  const std::size_t dense_cycles = samples * sources * count * panel_vectors / 2;
  std::size_t cycles = 0;
  for (std::size_t sample = 0; sample < samples && cycles < dense_cycles; ++sample) {
    const float* values = x.lane(sample * lanes / samples);
    for (std::size_t first = 0; first < sources; first += set_terms) {
      cycles += kept_term_cycles *
                std::popcount(find_nonzero(values + first, std::min(set_terms, sources - first)));
    }
  }
  return cycles < dense_cycles;
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of vector types

/// The vectors of up to `Terms` terms, side by side, so that one address serves them all.
template <std::size_t Terms, std::size_t Vectors>
class packed_terms {
public:
  /// Term t has its vector v at `values + t * step + offset_of(v, panel_stride)`.
  HWY_INLINE packed_terms(const float* values, std::size_t count, std::size_t step,
                          std::size_t panel_stride) {
    vector spoilt = hn::Zero(floats);
    for (std::size_t t = 0; t < count; ++t) {
      GANGLION_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        vectors_[t][v] = hn::LoadU(floats, values + t * step + offset_of(v, panel_stride));
        spoilt = hn::Or(spoilt, hn::Sub(vectors_[t][v], vectors_[t][v]));
      }
    }
    is_finite_ = hn::AllTrue(floats, hn::Eq(spoilt, hn::Zero(floats)));
  }

  bool is_finite() const { return is_finite_; }

  /// Term t has the factor `scalars[t * step]`.
  HWY_INLINE void add(term_set chosen, const float* scalars, std::size_t step,
                      vector (&sums)[Vectors]) const {
    for (; chosen != 0; chosen &= chosen - 1) {
      const std::size_t t = hwy::Num0BitsBelowLS1Bit_Nonzero64(chosen);
      const vector x = hn::Set(floats, scalars[t * step]);
      GANGLION_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] = fused(floats, x, vectors_[t][v], sums[v]);
      }
    }
  }

private:
  vector vectors_[Terms][Vectors];
  bool is_finite_;
};

/// The bits of -0 are those of the least integer.
template <std::size_t Vectors>
HWY_INLINE bool has_negative_zero(const vector (&sums)[Vectors]) {
  constexpr hn::RebindToSigned<panel_tag> integers;
  auto least = hn::BitCast(integers, sums[0]);
  GANGLION_UNROLL
  for (std::size_t v = 1; v < Vectors; ++v) {
    least = hn::Min(least, hn::BitCast(integers, sums[v]));
  }
  return !hn::AllFalse(integers, hn::Eq(least, hn::Set(integers, INT32_MIN)));
}

struct accumulate_nonzero {
  template <std::size_t Panels>
  static HWY_NOINLINE void run(std::size_t panel, const dense_pass& pass) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    const std::size_t lanes = pass.sums.lanes;
    const std::size_t first = pass.sources.first;
    const std::size_t count = pass.sources.end - first;
    const packed_terms<cached_terms, vectors> weights(
        pass.weights + panel * pass.panel_stride + first * panel_units, count, panel_units,
        pass.panel_stride);
    const auto find_terms = [&](std::size_t lane) HWY_ATTR {
      const float* const values = pass.x.lane(lane) + first;
      return count == cached_terms ? find_nonzero(values, cached_terms)  // It unrolls.
                                   : find_nonzero(values, count);
    };
    // Each lane's terms are found a lane ahead, so that its loop need not wait for them.
    term_set next = find_terms(0);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const term_set chosen = std::exchange(next, find_terms(std::min(lane + 1, lanes - 1)));
      const std::size_t ahead = lane + lanes_min;  // It goes on with the next sources.
      const float* const later = ahead < lanes ? pass.x.lane(ahead) + first
                                               : pass.x.lane(ahead - lanes) + pass.sources.end;
      GANGLION_UNROLL
      for (std::size_t at = 0; at < cached_terms; at += panel_units) {
        __builtin_prefetch(later + at);
      }
      float* const first_sum = pass.sums.lane(lane) + panel * panel_units;
      vector sums[vectors];
      GANGLION_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        sums[v] = hn::LoadU(floats, first_sum + v * width);
      }
      weights.add(chosen, pass.x.lane(lane) + first, 1, sums);
      if (!weights.is_finite() || has_negative_zero(sums)) [[unlikely]] {
        accumulate_lanes<summand::product, Panels>::template run<1>(lane, panel, pass);
        continue;
      }
      GANGLION_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        hn::StoreU(sums[v], floats, first_sum + v * width);
      }
    }
  }
};

/// Does what `accumulate_dense` would for a product, or else changes nothing and returns false.
inline bool try_to_accumulate_nonzero(const dense_weights<const float>& weights, source_values x,
                                      lane_table<float> sums) {
  if (weights.holes != nullptr ||
      !is_worth_skipping(x, weights.sources, sums.lanes, weights.panels, single_tile_panels)) {
    return false;
  }
  dense_pass pass{weights.values, weights.sources * panel_units, {}, x, sums};
  for (std::size_t first = 0; first < weights.sources; first += cached_terms) {
    pass.sources = {first, std::min(first + cached_terms, weights.sources)};
    in_tiles<single_tile_panels, accumulate_nonzero>(weights.panels, pass);
  }
  return true;
}

/// For each of `width` sources from `first`, the lanes in which it is not 0.
inline std::array<term_set, width> find_nonzero_lanes(source_values x, std::size_t first,
                                                      std::size_t lanes) {
  constexpr hn::RebindToUnsigned<panel_tag> words;
  constexpr std::size_t word_lanes = 32;
  std::array<std::array<std::uint32_t, width>, 2> halves{};
  for (std::size_t half = 0; half * word_lanes < lanes; ++half) {
    auto found = hn::Zero(words);
    _Pragma("GCC unroll 4") for (auto lane = std::min((half + 1) * word_lanes, lanes);
                                 lane > half * word_lanes; --lane) {
      const float* const values = x.lane(lane - 1) + first;
      __builtin_prefetch(values + panel_units);
      found = hn::Sub(hn::Add(found, found),
                      hn::BitCast(words, hn::VecFromMask(floats, is_not_zero(values))));
    }
    hn::StoreU(found, words, halves[half].data());
  }
  std::array<term_set, width> sets{};
  for (std::size_t at = 0; at < width; ++at) {
    sets[at] = halves[0][at] | term_set{halves[1][at]} << word_lanes;
  }
  return sets;
}

struct descend_nonzero {
  template <std::size_t Panels>
  static HWY_NOINLINE void run(std::size_t panel, const descent_pass& pass) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    const auto& given = pass.step.factors;
    const packed_terms<set_terms, vectors> factors(given.data + panel * panel_units, given.lanes,
                                                   given.stride, panel_units);
    const std::size_t sources = pass.weights.sources;
    for (std::size_t source = 0; source < sources;) {
      const std::size_t start = std::min(source, sources - width);  // The last ones overlap.
      const auto chosen = find_nonzero_lanes(pass.x, start, given.lanes);
      for (; source < start + width; ++source) {
        const std::size_t first = (panel * sources + source) * panel_units;
        prefetch_for_descent<1, Panels>(pass, first + 2 * panel_units);
        vector sums[1][vectors];
        GANGLION_UNROLL
        for (std::size_t v = 0; v < vectors; ++v) {
          sums[0][v] = hn::Zero(floats);
        }
        factors.add(chosen[source - start], pass.x.lane(0) + source, pass.x.lane_stride, sums[0]);
        if (!factors.is_finite() || has_negative_zero(sums[0])) [[unlikely]] {
          descend_panels<1>::run<Panels>(panel, source, pass);
        } else {
          apply_gradients(sums, pass, first);
        }
      }
    }
  }
};

// NOLINTEND(modernize-avoid-c-arrays)

/// Does what `descend_dense` would, or else changes nothing and returns false.
inline bool try_to_descend_nonzero(const dense_weights<float>& weights, float* velocities,
                                   source_values x, const descent& step) {
  const std::size_t lanes = step.factors.lanes;
  if (lanes > set_terms ||
      !is_worth_skipping(x, weights.sources, lanes, weights.panels, gradient_tile_panels)) {
    return false;
  }
  in_tiles<gradient_tile_panels, descend_nonzero>(weights.panels,
                                                  descent_pass{weights, velocities, x, step});
  return true;
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
