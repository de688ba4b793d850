// Highway compiles this file once for each target.

#include "sites/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <ganglion/random.hpp>
#include <ganglion/simd.hpp>

#include "sites/layout.hpp"

// The tiles below are arrays of vectors, which need a size that is known when they are compiled.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_WANT_AVX3_DL
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sites/kernels.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

#include "sites/tiles-inl.hpp"
#include "sites/whole_kernels-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {
namespace {

constexpr std::size_t pull_tile_panels = std::max<std::size_t>(1, 4 / panel_vectors);
/// A batch passes over this many sources at a time, so that a panel's share stays in the L1 cache.
constexpr std::size_t batch_sources = many_registers ? 96 : 256;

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

/// The factors of a tile of sums. Row r, vector v gains a term from
/// scalars[r * row_step + t * scalar_step] and vectors[offset_of(v) + t * vector_step], for each t.
struct tile_terms {
  const float* scalars;
  std::size_t row_step;
  std::size_t scalar_step;
  const float* vectors;
  std::size_t panel_stride;
  std::size_t vector_step;
  std::size_t count;
};

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array drops the attributes of vector types

template <summand Term, std::size_t Rows, std::size_t Vectors>
HWY_INLINE void add_terms(const tile_terms& terms, vector (&sums)[Rows][Vectors]) {
  const float* scalars = terms.scalars;
  const float* vectors = terms.vectors;
  _Pragma("GCC unroll 2") for (std::size_t t = 0; t < terms.count; ++t) {
    GANGLION_UNROLL
    for (std::size_t row = 0; row < Rows; ++row) {
      const vector x = hn::Set(floats, scalars[row * terms.row_step]);
      GANGLION_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        const vector w = hn::LoadU(floats, vectors + offset_of(v, terms.panel_stride));
        sums[row][v] = add_term<Term>(floats, x, w, sums[row][v]);
      }
    }
    scalars += terms.scalar_step;
    vectors += terms.vector_step;
  }
}

struct dense_pass {
  const float* weights;
  std::size_t panel_stride;
  index_range sources;
  source_values x;
  lane_table<float> sums;
  const std::uint32_t* holes = nullptr;
};

template <summand Term, std::size_t Panels>
struct accumulate_lanes {
  template <std::size_t Rows>
  static HWY_NOINLINE void run(std::size_t lane, std::size_t panel, const dense_pass& pass) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    float* const first_sum = pass.sums.lane(lane) + panel * panel_units;
    const std::size_t stride = pass.sums.stride;
    vector sums[Rows][vectors];
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      sums[i / vectors][i % vectors] =
          hn::LoadU(floats, first_sum + i / vectors * stride + i % vectors * width);
    }
    add_terms<Term>({pass.x.lane(lane) + pass.sources.first, pass.x.lane_stride, 1,
                     pass.weights + panel * pass.panel_stride + pass.sources.first * panel_units,
                     pass.panel_stride, panel_units, pass.sources.end - pass.sources.first},
                    sums);
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      hn::StoreU(sums[i / vectors][i % vectors], floats,
                 first_sum + i / vectors * stride + i % vectors * width);
    }
  }
};

template <summand Term>
HWY_NOINLINE void accumulate_among_holes(index_range panels, const dense_pass& pass) {
  for (std::size_t lane = 0; lane < pass.sums.lanes; ++lane) {
    for (auto unit = panels.first * panel_units; unit < panels.end * panel_units; unit += width) {
      const float* weights = pass.weights + offset_of(unit / width, pass.panel_stride);
      vector sum = hn::LoadU(floats, pass.sums.lane(lane) + unit);
      for (std::size_t source = pass.sources.first; source < pass.sources.end; ++source) {
        sum = add_term_unless<Term>(floats, pass.holes + unit, source,
                                    hn::Set(floats, pass.x.lane(lane)[source]),
                                    hn::LoadU(floats, weights + source * panel_units), sum);
      }
      hn::StoreU(sum, floats, pass.sums.lane(lane) + unit);
    }
  }
}

template <summand Term, std::size_t Rows>
struct accumulate_panels {
  template <std::size_t Panels>
  static HWY_NOINLINE void run_plain(std::size_t panel, const dense_pass& pass) {
    if (pass.sources.first < pass.sources.end) {
      in_tiles<Rows, accumulate_lanes<Term, Panels>>({0, pass.sums.lanes}, panel, pass);
    }
  }

  /// Only the sources from the tile's first hole to its last need the slower loop.
  template <std::size_t Panels>
  static void run(std::size_t panel, const dense_pass& pass) {
    if (pass.holes == nullptr) {
      return run_plain<Panels>(panel, pass);
    }
    const auto within = [&](std::size_t source) {
      return std::clamp(source, pass.sources.first, pass.sources.end);
    };
    const std::size_t first = within(pass.holes[panel * panel_units]);
    const std::size_t end = within(pass.holes[(panel + Panels) * panel_units - 1] + 1);
    dense_pass part = pass;
    part.sources = {pass.sources.first, first};
    run_plain<Panels>(panel, part);
    part.sources = {first, end};
    if (first < end) {
      accumulate_among_holes<Term>({panel, panel + Panels}, part);
    }
    part.sources = {end, pass.sources.end};
    run_plain<Panels>(panel, part);
  }
};

template <summand Term>
void accumulate_dense_as(const dense_weights<const float>& weights, source_values x,
                         lane_table<float> sums) {
  dense_pass pass{weights.values, weights.sources * panel_units, {0, weights.sources}, x, sums,
                  weights.holes};
  if (sums.lanes == 1) {
    in_tiles<single_tile_panels, accumulate_panels<Term, 1>>(weights.panels, pass);
    return;
  }
  // A difference needs a register of its own.
  constexpr std::size_t rows =
      Term == summand::product ? batch_tile_rows : std::min<std::size_t>(batch_tile_rows, 4);
  for (std::size_t first = 0; first < weights.sources; first += batch_sources) {
    pass.sources = {first, std::min(first + batch_sources, weights.sources)};
    in_tiles<batch_tile_panels, accumulate_panels<Term, rows>>(weights.panels, pass);
  }
}

void accumulate_dense(summand term, const dense_weights<const float>& weights, source_values x,
                      lane_table<float> sums) {
  if (term == summand::product) {
    accumulate_dense_as<summand::product>(weights, x, sums);
  } else {
    accumulate_dense_as<summand::squared_difference>(weights, x, sums);
  }
}

/// With `SomeStill`, some strengths are 0, and those units must keep every bit of their weights.
template <std::size_t Panels, bool SomeStill, bool Measures>
HWY_INLINE void pull_tile(std::size_t panel, const dense_weights<float>& weights,
                          const dense_pull& pull) {
  constexpr std::size_t vectors = Panels * panel_vectors;
  const std::size_t sources = weights.sources;
  const std::size_t first_unit = panel * panel_units;
  const float* const old_x = pull.x;
  const float* const next_x = pull.next_x;
  vector strengths[vectors];
  vector sums[vectors];
  GANGLION_UNROLL
  for (std::size_t v = 0; v < vectors; ++v) {
    strengths[v] = hn::LoadU(floats, pull.strengths + first_unit + v * width);
    sums[v] = Measures ? hn::LoadU(floats, pull.sums + first_unit + v * width) : hn::Zero(floats);
  }
  float* line = weights.values + first_unit * sources;
  for (std::size_t source = 0; source < sources; ++source, line += panel_units) {
    const vector x = hn::Set(floats, old_x[source]);
    const vector next = Measures ? hn::Set(floats, next_x[source]) : x;
    GANGLION_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) {
      float* const at = line + offset_of(v, sources * panel_units);
      const vector old = hn::Load(floats, at);
      vector w = fused(floats, strengths[v], hn::Sub(x, old), old);
      if constexpr (SomeStill) {
        w = hn::IfThenElse(hn::Eq(strengths[v], hn::Zero(floats)), old, w);
      }
      hn::Store(w, floats, at);
      if constexpr (Measures) {
        sums[v] = add_term<summand::squared_difference>(floats, next, w, sums[v]);
      }
    }
  }
  GANGLION_UNROLL
  for (std::size_t v = 0; v < (Measures ? vectors : 0); ++v) {
    hn::StoreU(sums[v], floats, pull.sums + first_unit + v * width);
  }
}

template <bool Measures>
struct pull_panels {
  template <std::size_t Panels>
  static HWY_INLINE void run(std::size_t rank, const dense_weights<float>& weights,
                             const dense_pull& pull) {
    const std::size_t panel =
        pull.backward ? weights.panels.first + weights.panels.end - rank - Panels : rank;
    std::size_t still = 0;
    GANGLION_UNROLL
    for (std::size_t v = 0; v < Panels * panel_vectors; ++v) {
      const vector strength = hn::LoadU(floats, pull.strengths + panel * panel_units + v * width);
      still += hn::CountTrue(floats, hn::Eq(strength, hn::Zero(floats)));
    }
    if (still == 0) {
      pull_tile<Panels, false, Measures>(panel, weights, pull);
    } else if (still < Panels * panel_units) {
      pull_tile<Panels, true, Measures>(panel, weights, pull);
    } else if constexpr (Measures) {
      const dense_pass pass{weights.values,
                            weights.sources * panel_units,
                            {0, weights.sources},
                            {pull.next_x},
                            {pull.sums}};
      accumulate_lanes<summand::squared_difference, Panels>::template run<1>(0, panel, pass);
    }
  }
};

void pull_dense(const dense_weights<float>& weights, const dense_pull& pull) {
  if (pull.next_x != nullptr) {
    in_tiles<pull_tile_panels, pull_panels<true>>(weights.panels, weights, pull);
  } else {
    in_tiles<pull_tile_panels, pull_panels<false>>(weights.panels, weights, pull);
  }
}

struct descent_pass {
  dense_weights<float> weights;
  float* velocities;
  source_values x;
  descent step;
};

template <std::size_t Rows>
struct descend_panels {
  template <std::size_t Panels>
  static HWY_NOINLINE void run(std::size_t panel, std::size_t source, const descent_pass& pass) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    const auto& factors = pass.step.factors;
    vector sums[Rows][vectors];
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      sums[i / vectors][i % vectors] = hn::Zero(floats);
    }
    add_terms<summand::product>(
        {pass.x.lane(0) + source, 1, pass.x.lane_stride, factors.data + panel * panel_units,
         panel_units, factors.stride, factors.lanes},
        sums);

    const std::size_t panel_stride = pass.weights.sources * panel_units;
    const std::size_t first = panel * panel_stride + source * panel_units;
    float* const weights = pass.weights.values + first;
    const vector scale = hn::Set(floats, pass.step.scale);
    if (pass.velocities == nullptr) {
      GANGLION_UNROLL
      for (std::size_t i = 0; i < Rows * vectors; ++i) {
        float* const at =
            weights + i / vectors * panel_units + offset_of(i % vectors, panel_stride);
        const vector push = hn::Mul(scale, sums[i / vectors][i % vectors]);
        hn::Store(hn::Add(hn::Load(floats, at), push), floats, at);
      }
      return;
    }
    float* const velocities = pass.velocities + first;
    const vector least_normal = hn::Set(floats, std::numeric_limits<float>::min());
    const vector momentum = hn::Set(floats, pass.step.momentum);
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      const std::size_t at = i / vectors * panel_units + offset_of(i % vectors, panel_stride);
      const vector push = hn::Mul(scale, sums[i / vectors][i % vectors]);
      const vector moved = fused(floats, momentum, hn::Load(floats, velocities + at), push);
      const vector velocity = hn::IfThenZeroElse(hn::Lt(hn::Abs(moved), least_normal), moved);
      hn::Store(velocity, floats, velocities + at);
      hn::Store(hn::Add(hn::Load(floats, weights + at), velocity), floats, weights + at);
    }
  }
};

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
  accumulate_strips<Term, 1>(hn::CappedTag<float, 1>(), run, units, x, sums);
}

void accumulate_shared(summand term, const shared_run& run, index_range units, const float* x,
                       float* sums) {
  if (term == summand::product) {
    accumulate_shared_as<summand::product>(run, units, x, sums);
  } else {
    accumulate_shared_as<summand::squared_difference>(run, units, x, sums);
  }
}

struct descend_sources {
  template <std::size_t Rows>
  static void run(std::size_t source, index_range panels, const descent_pass& pass) {
    in_tiles<batch_tile_panels, descend_panels<Rows>>(panels, source, pass);
  }
};

void descend_dense(const dense_weights<float>& weights, float* velocities, source_values x,
                   const descent& step) {
  // So few panels at a time that their factors stay in the L1 cache.
  constexpr std::size_t panels_at_once = 4;
  const descent_pass pass{weights, velocities, x, step};
  for (auto first = weights.panels.first; first < weights.panels.end; first += panels_at_once) {
    const index_range panels{first, std::min(first + panels_at_once, weights.panels.end)};
    in_tiles<batch_tile_rows, descend_sources>({0, weights.sources}, panels, pass);
  }
}

/// One of `count` equal parts of the connections that all units of a slice have.
struct band {
  std::size_t index;
  std::size_t count;

  /// Its positions, in the slice that starts at `unit`.
  index_range in(const sparse_weights& weights, std::size_t unit) const {
    const auto [start, shared] = weights.slices[unit / slice_units];
    return {start + shared * index / count * slice_units,
            start + shared * (index + 1) / count * slice_units};
  }
};

/// Meanwhile fetches the positions `ahead`, since the processor does not foresee the jump to them.
template <summand Term>
void accumulate_interleaved(const sparse_weights& weights, index_range positions, index_range ahead,
                            const float* x, float* sums) {
  constexpr hn::CappedTag<float, slice_units> slice;
  constexpr hn::RebindToSigned<decltype(slice)> indices;
  constexpr int to_l2_cache = 2;
  const auto* slots = reinterpret_cast<const std::int32_t*>(weights.slots);
  for (std::size_t unit = 0; positions.first < positions.end && unit < slice_units;
       unit += hn::Lanes(slice)) {
    auto sum = hn::LoadU(slice, sums + unit);
    for (std::size_t at = positions.first + unit; at < positions.end; at += slice_units) {
      if (ahead.first < ahead.end) {
        __builtin_prefetch(slots + ahead.first, 0, to_l2_cache);
        __builtin_prefetch(weights.values + ahead.first, 0, to_l2_cache);
        ahead.first += slice_units;
      }
      const auto sources = hn::GatherIndex(slice, x, hn::LoadU(indices, slots + at));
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
  constexpr std::size_t units_ahead = 4 * slice_units;
  for (band part{0, weights.bands}; part.index < part.count; ++part.index) {
    for (std::size_t first = units.first; first < units.end; first += slice_units) {
      const bool has_more = first + units_ahead < units.end;
      accumulate_interleaved<Term>(weights, part.in(weights, first),
                                   has_more ? part.in(weights, first + units_ahead) : index_range{},
                                   x, sums + first);
      if (part.index + 1 == part.count) {
        accumulate_tails<Term>(weights, first, x, sums);
      }
    }
  }
}

void accumulate_sparse(summand term, const sparse_weights& weights, index_range units,
                       const float* x, float* sums) {
  if (term == summand::product) {
    accumulate_sparse_as<summand::product>(weights, units, x, sums);
  } else {
    accumulate_sparse_as<summand::squared_difference>(weights, units, x, sums);
  }
}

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

std::size_t find_least(const float* values, std::size_t count) {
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

/// A plain loop, which the compiler vectorises for the target.
std::uint64_t hash_floats(std::uint64_t key, std::span<const std::uint32_t> members,
                          const float* values) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const float value =
        std::isnan(values[index]) ? std::numeric_limits<float>::quiet_NaN() : values[index];
    sum += scramble(key ^ (std::uint64_t{members[index]} << 32U | std::bit_cast<uint32_t>(value)));
  }
  return sum;
}

}  // namespace

const kernel_set* target_kernels() {
  static constexpr kernel_set kernels{
      accumulate_dense, pull_dense,       descend_dense,    accumulate_sparse, accumulate_shared,
      try_to_narrow,    accumulate_pairs, accumulate_fours, find_least,        hash_floats};
  return &kernels;
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

namespace ganglion {

HWY_EXPORT(target_kernels);

const std::vector<simd_target>& simd_targets() {
  static const std::vector<simd_target> targets = [] {
    std::vector<simd_target> found;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      // A choice of our own, so that runs in one process can use different targets.
      hwy::ChosenTarget chosen;
      chosen.Update(target);
      auto loops = target == HWY_AVX2 ? instruction_set::avx2 : instruction_set::baseline;
      loops = target == HWY_AVX3 || target == HWY_AVX3_DL ? instruction_set::avx512 : loops;
      found.push_back({hwy::TargetName(target), loops,
                       HWY_DISPATCH_TABLE(target_kernels)[chosen.GetIndex()]()});
    }
    return found;
  }();
  return targets;
}

}  // namespace ganglion

#endif
