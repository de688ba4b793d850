// The kernels for connections that list their sources, with weights of their own or shared ones.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_SPARSE_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_SPARSE_KERNELS_INL
#undef GANGLION_SPARSE_KERNELS_INL
#else
#define GANGLION_SPARSE_KERNELS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>
#include <utility>

#include "kernels/terms-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

/// By plain loads, which on most processors are quicker than the gather instruction.
template <class Tag, std::size_t... Lane>
HWY_INLINE hn::Vec<Tag> gather(Tag tag, const float* x, const std::uint32_t* slots,
                               std::index_sequence<Lane...> /*lanes*/) {
  // An array would go through memory.
  using floats_in_a_register [[gnu::vector_size(sizeof(float) * sizeof...(Lane))]] = float;
  const floats_in_a_register values{x[slots[Lane]]...};
  return hn::LoadU(tag, reinterpret_cast<const float*>(&values));
}

template <summand Term>
void accumulate_interleaved(const sparse_weights& weights, index_range positions, const float* x,
                            float* sums) {
  constexpr hn::CappedTag<float, slice_units> slice;
  const std::uint32_t* const slots = weights.slots;
  for (std::size_t unit = 0; positions.first < positions.end && unit < slice_units;
       unit += hn::Lanes(slice)) {
    auto sum = hn::LoadU(slice, sums + unit);
    for (std::size_t at = positions.first + unit; at < positions.end; at += slice_units) {
      const auto sources =
          gather(slice, x, slots + at, std::make_index_sequence<hn::MaxLanes(slice)>());
      sum = add_term<Term>(slice, sources, hn::LoadU(slice, weights.values + at), sum);
    }
    hn::StoreU(sum, slice, sums + unit);
  }
}

/// Adds what is left to each unit of the slice that starts at `first`.
template <summand Term>
void accumulate_tails(const sparse_weights& weights, std::size_t first, const float* x,
                      float* sums) {
  constexpr hn::CappedTag<float, 1> one;
  const auto [start, shared] = weights.slices[first / slice_units];
  const std::size_t next_start = weights.slices[first / slice_units + 1].start;
  for (std::size_t unit = first, at = start + shared * slice_units; at < next_start; ++unit) {
    const std::size_t end = at + (weights.row_starts[unit + 1] - weights.row_starts[unit]) - shared;
    auto sum = hn::Set(one, sums[unit]);
    for (; at < end; ++at) {
      sum = add_term<Term>(one, hn::Set(one, x[weights.slots[at]]),
                           hn::Set(one, weights.values[at]), sum);
    }
    sums[unit] = hn::GetLane(sum);
  }
}

template <summand Term>
void accumulate_sparse_as(const sparse_weights& weights, index_range units, const float* x,
                          float* sums) {
  for (std::size_t first = units.first; first < units.end; first += slice_units) {
    const auto [start, shared] = weights.slices[first / slice_units];
    accumulate_interleaved<Term>(weights, {start, start + shared * slice_units}, x, sums + first);
    accumulate_tails<Term>(weights, first, x, sums);
  }
}

inline void accumulate_by_source(std::span<const std::uint32_t> words, unsigned unit_bits,
                                 const float* weights, const float* x, float* sums) {
  const std::size_t unit_mask = (std::size_t{1} << unit_bits) - 1;
  _Pragma("GCC unroll 8") for (std::size_t at = 0; at < words.size(); ++at) {
    const std::size_t word = words[at];
    sums[word & unit_mask] = std::fma(x[word >> unit_bits], weights[at], sums[word & unit_mask]);
  }
}

inline void accumulate_sparse(summand term, const sparse_weights& weights, index_range units,
                              const float* x, float* sums) {
  if (term == summand::product) {
    accumulate_sparse_as<summand::product>(weights, units, x, sums);
  } else {
    accumulate_sparse_as<summand::squared_difference>(weights, units, x, sums);
  }
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of vector types

/// Returns the first of `units` that it left, since fewer than `Vectors` whole vectors remained.
template <summand Term, std::size_t Vectors, class Tag>
std::size_t accumulate_strips(Tag tag, const shared_run& run, index_range units, const float* x,
                              float* sums) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  const auto fetch = [&](const float* first, bool moves, std::size_t unit) HWY_ATTR {
    return moves ? hn::LoadU(tag, first + unit) : hn::Set(tag, *first);
  };
  for (; units.first + Vectors * lanes <= units.end; units.first += Vectors * lanes) {
    hn::Vec<Tag> totals[Vectors];
    GANGLION_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      totals[v] = hn::LoadU(tag, sums + units.first + v * lanes);
    }
    for (std::size_t j = 0; j < run.slots.size(); ++j) {
      GANGLION_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        const std::size_t unit = units.first + v * lanes;
        const auto value = fetch(x + run.slots[j], run.slots_move, unit);
        const auto w = fetch(run.weights + run.weight_indices[j], run.weights_move, unit);
        totals[v] = run.holes != nullptr
                        ? add_term_unless<Term>(tag, run.holes + unit, j, value, w, totals[v])
                        : add_term<Term>(tag, value, w, totals[v]);
      }
    }
    GANGLION_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      hn::StoreU(totals[v], tag, sums + units.first + v * lanes);
    }
  }
  return units.first;
}

// NOLINTEND(modernize-avoid-c-arrays)

template <summand Term>
void accumulate_shared_as(const shared_run& run, index_range units, const float* x, float* sums) {
  units.first = accumulate_strips<Term, 6>(floats, run, units, x, sums);
  units.first = accumulate_strips<Term, 1>(floats, run, units, x, sums);
  units.first = accumulate_strips<Term, 1>(hn::CappedTag<float, 4>(), run, units, x, sums);
  accumulate_strips<Term, 1>(hn::CappedTag<float, 1>(), run, units, x, sums);
}

inline void accumulate_shared(summand term, const shared_run& run, index_range units,
                              const float* x, float* sums) {
  if (term == summand::product) {
    accumulate_shared_as<summand::product>(run, units, x, sums);
  } else {
    accumulate_shared_as<summand::squared_difference>(run, units, x, sums);
  }
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
