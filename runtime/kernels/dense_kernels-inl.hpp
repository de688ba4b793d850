// The kernels for weights that lie in panels.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_DENSE_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_DENSE_KERNELS_INL
#undef GANGLION_DENSE_KERNELS_INL
#else
#define GANGLION_DENSE_KERNELS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>

#include "kernels/terms-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

constexpr std::size_t pull_tile_panels = std::max<std::size_t>(1, 4 / panel_vectors);
/// A batch passes over this many sources at a time, so that a panel's share stays in the L1 cache.
constexpr std::size_t batch_sources = many_registers ? 96 : 256;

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

inline void accumulate_dense(summand term, const dense_weights<const float>& weights,
                             source_values x, lane_table<float> sums) {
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

inline void pull_dense(const dense_weights<float>& weights, const dense_pull& pull) {
  if (pull.next_x != nullptr) {
    in_tiles<pull_tile_panels, pull_panels<true>>(weights.panels, weights, pull);
  } else {
    in_tiles<pull_tile_panels, pull_panels<false>>(weights.panels, weights, pull);
  }
}

/// The next velocity.
template <class Tag>
HWY_INLINE hn::Vec<Tag> accelerate(Tag tag, hn::Vec<Tag> momentum, hn::Vec<Tag> velocity,
                                   hn::Vec<Tag> push) {
  const auto moved = fused(tag, momentum, velocity, push);
  return hn::IfThenZeroElse(hn::Lt(hn::Abs(moved), hn::Set(tag, std::numeric_limits<float>::min())),
                            moved);
}

struct descent_pass {
  dense_weights<float> weights;
  float* velocities;
  source_values x;
  descent step;
};

/// A tile's weights and velocities, from the one at `first`, arrive while its sums are made.
template <std::size_t Rows, std::size_t Panels>
HWY_INLINE void prefetch_for_descent(const descent_pass& pass, std::size_t first) {
  GANGLION_UNROLL
  for (std::size_t i = 0; i < Rows * Panels; ++i) {
    const std::size_t at = first + (i / Panels + i % Panels * pass.weights.sources) * panel_units;
    __builtin_prefetch(pass.weights.values + at, 1);
    __builtin_prefetch((pass.velocities != nullptr ? pass.velocities : pass.weights.values) + at,
                       1);
  }
}

/// Moves a tile's weights, from the one at `first`. It has a row for each source.
template <std::size_t Rows, std::size_t Vectors>
HWY_INLINE void apply_gradients(const vector (&sums)[Rows][Vectors], const descent_pass& pass,
                                std::size_t first) {
  const std::size_t panel_stride = pass.weights.sources * panel_units;
  float* const weights = pass.weights.values + first;
  const vector scale = hn::Set(floats, pass.step.scale);
  if (pass.velocities == nullptr) {
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * Vectors; ++i) {
      float* const at = weights + i / Vectors * panel_units + offset_of(i % Vectors, panel_stride);
      const vector push = hn::Mul(scale, sums[i / Vectors][i % Vectors]);
      hn::Store(hn::Add(hn::Load(floats, at), push), floats, at);
    }
    return;
  }
  float* const velocities = pass.velocities + first;
  const vector momentum = hn::Set(floats, pass.step.momentum);
  GANGLION_UNROLL
  for (std::size_t i = 0; i < Rows * Vectors; ++i) {
    const std::size_t at = i / Vectors * panel_units + offset_of(i % Vectors, panel_stride);
    const vector push = hn::Mul(scale, sums[i / Vectors][i % Vectors]);
    const vector velocity = accelerate(floats, momentum, hn::Load(floats, velocities + at), push);
    hn::Store(velocity, floats, velocities + at);
    hn::Store(hn::Add(hn::Load(floats, weights + at), velocity), floats, weights + at);
  }
}

template <std::size_t Rows>
struct descend_panels {
  template <std::size_t Panels>
  static HWY_NOINLINE void run(std::size_t panel, std::size_t source, const descent_pass& pass) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    const auto& factors = pass.step.factors;
    const std::size_t first = (panel * pass.weights.sources + source) * panel_units;
    prefetch_for_descent<Rows, Panels>(pass, first);
    vector sums[Rows][vectors];
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      sums[i / vectors][i % vectors] = hn::Zero(floats);
    }
    add_terms<summand::product>(
        {pass.x.lane(0) + source, 1, pass.x.lane_stride, factors.data + panel * panel_units,
         panel_units, factors.stride, factors.lanes},
        sums);
    apply_gradients(sums, pass, first);
  }
};

/// Across the sources of one unit. Returns the first that it left.
template <std::size_t Vectors, class Tag>
std::size_t descend_strips(Tag tag, const row_descent& row, std::size_t source,
                           const descent& step) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  for (; source + Vectors * lanes <= row.sources; source += Vectors * lanes) {
    hn::Vec<Tag> sums[Vectors];
    GANGLION_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      sums[v] = hn::Zero(tag);
    }
    for (std::size_t lane = 0; lane < step.factors.lanes; ++lane) {
      const auto factor = hn::Set(tag, step.factors.lane(lane)[row.unit]);
      GANGLION_UNROLL
      for (std::size_t v = 0; v < Vectors; ++v) {
        sums[v] =
            fused(tag, hn::LoadU(tag, row.x.lane(lane) + source + v * lanes), factor, sums[v]);
      }
    }
    GANGLION_UNROLL
    for (std::size_t v = 0; v < Vectors; ++v) {
      const std::size_t at = source + v * lanes;
      auto change = hn::Mul(hn::Set(tag, step.scale), sums[v]);
      if (row.velocities != nullptr) {
        change = accelerate(tag, hn::Set(tag, step.momentum), hn::LoadU(tag, row.velocities + at),
                            change);
        hn::StoreU(change, tag, row.velocities + at);
      }
      hn::StoreU(hn::Add(hn::LoadU(tag, row.weights + at), change), tag, row.weights + at);
    }
  }
  return source;
}

// NOLINTEND(modernize-avoid-c-arrays)

inline void descend_row(const row_descent& row, const descent& step) {
  const std::size_t rest =
      descend_strips<1>(floats, row, descend_strips<8>(floats, row, 0, step), step);
  descend_strips<1>(hn::CappedTag<float, 1>(), row, rest, step);
}

struct descend_sources {
  template <std::size_t Rows>
  static void run(std::size_t source, index_range panels, const descent_pass& pass) {
    in_tiles<batch_tile_panels, descend_panels<Rows>>(panels, source, pass);
  }
};

inline void descend_dense(const dense_weights<float>& weights, float* velocities, source_values x,
                          const descent& step) {
  // So few panels at a time that their factors stay in the L1 cache.
  constexpr std::size_t panels_at_once = 4;
  const descent_pass pass{weights, velocities, x, step};
  for (auto first = weights.panels.first; first < weights.panels.end; first += panels_at_once) {
    const index_range panels{first, std::min(first + panels_at_once, weights.panels.end)};
    in_tiles<batch_tile_rows, descend_sources>({0, weights.sources}, panels, pass);
  }
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
