// The kernels behind `integer_weights`.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_INTEGER_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_INTEGER_KERNELS_INL
#undef GANGLION_INTEGER_KERNELS_INL
#else
#define GANGLION_INTEGER_KERNELS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>

#include "kernels/kernels.hpp"
#include "kernels/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

/// Narrows the whole vectors of a range, and takes them off it. Returns whether all of them fit.
template <class Tag>
HWY_INLINE bool narrow_vectors(Tag tag, const float* values, index_range& range,
                               std::int16_t* narrow, float& greatest) {
  constexpr hn::RebindToSigned<Tag> integers;
  constexpr hn::Rebind<std::int16_t, Tag> shorts;
  // Adding it rounds to a whole number, and leaves that in the low bits.
  const auto rounder = hn::Set(tag, 0x1.8p23F);
  auto sizes = hn::Set(tag, greatest);
  auto differences = hn::Zero(integers);
  std::size_t at = range.first;
  for (const std::size_t end = range.end; at + hn::Lanes(tag) <= end; at += hn::Lanes(tag)) {
    const auto exact = hn::LoadU(tag, values + at);
    const auto shifted = hn::Add(exact, rounder);
    const auto whole = hn::Sub(hn::BitCast(integers, shifted), hn::BitCast(integers, rounder));
    differences = hn::Or(differences, hn::Xor(hn::BitCast(integers, exact),
                                              hn::BitCast(integers, hn::ConvertTo(tag, whole))));
    hn::StoreU(hn::DemoteTo(shorts, whole), shorts, narrow + at);
    sizes = hn::Max(sizes, hn::Abs(exact));
  }
  range.first = at;
  greatest = hn::GetLane(hn::MaxOfLanes(tag, sizes));
  return hn::AllTrue(integers, hn::Eq(differences, hn::Zero(integers))) && greatest <= INT16_MAX;
}

inline std::optional<float> try_to_narrow(const float* values, std::size_t count,
                                          std::int16_t* narrow) {
  constexpr std::size_t part_size = 512;  // Most nets fail at once.
  float greatest = 0;
  for (std::size_t first = 0; first < count; first += part_size) {
    index_range part{first, std::min(first + part_size, count)};
    if (!narrow_vectors(floats, values, part, narrow, greatest) ||
        !narrow_vectors(hn::CappedTag<float, 1>(), values, part, narrow, greatest)) {
      return std::nullopt;
    }
  }
  return greatest;
}

/// A plain loop, which the compiler vectorises for the target.
inline std::uint32_t pack_bytes(std::span<const std::int16_t> values, std::int32_t* words) {
  auto* const bytes = reinterpret_cast<unsigned char*>(words);
  std::uint32_t sum = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::int16_t value = values[index];
    bytes[index] = static_cast<unsigned char>(value);
    sum += value;
  }
  return sum;
}

constexpr hn::RebindToSigned<panel_tag> panel_integers;

using integer_vector = hn::Vec<decltype(panel_integers)>;

/// A sum for each unit, which takes two terms of 16 bits at a time.
struct sums_of_pairs {
  integer_vector sum;
  integer_vector spill;  ///< Some targets keep half of the terms apart.

  // NOLINTNEXTLINE(modernize-use-equals-default): GCC builds an implicit one for the wrong target
  HWY_INLINE sums_of_pairs() {}

  HWY_INLINE void start(std::int32_t value) {
    sum = hn::Set(panel_integers, value);
    spill = hn::Zero(panel_integers);
  }

  static HWY_INLINE void end_run() {}

#if HWY_TARGET == HWY_SCALAR
  HWY_INLINE void add(std::int32_t x_pair, const std::int32_t* weights) {
    const auto x = std::bit_cast<std::array<std::int16_t, 2>>(x_pair);
    const auto w = std::bit_cast<std::array<std::int16_t, 2>>(*weights);
    sum = hn::Add(sum, hn::Set(panel_integers, x[0] * w[0] + x[1] * w[1]));
  }

  HWY_INLINE vector total() const {
    return hn::ConvertTo(floats, sum);
  }
#else
  HWY_INLINE void add(std::int32_t x_pair, const std::int32_t* weights) {
    constexpr hn::Repartition<std::int16_t, panel_tag> shorts;
    sum = hn::ReorderWidenMulAccumulate(
        panel_integers, hn::BitCast(shorts, hn::Set(panel_integers, x_pair)),
        hn::BitCast(shorts, hn::Load(panel_integers, weights)), sum, spill);
  }

  HWY_INLINE vector total() const {
    return hn::ConvertTo(floats, hn::RearrangeToOddPlusEven(sum, spill));
  }
#endif
};

template <class Sums, std::size_t Panels>
struct integer_lanes {
  template <std::size_t Rows>
  static HWY_NOINLINE void run(std::size_t lane, std::size_t panel, const integer_pass& pass) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    const std::size_t words = pass.words;
    const std::int32_t* x = pass.x + lane * words;
    const std::int32_t* line = pass.weights + panel * words * panel_units;
    Sums sums[Rows][vectors];  // NOLINT(modernize-avoid-c-arrays): they stay in registers
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      sums[i / vectors][i % vectors].start(pass.starts[lane + i / vectors]);
    }
    for (const std::int32_t* const end = x + words; x < end;) {
      const std::int32_t* const run_end = x + std::min<std::size_t>(pass.run_words, end - x);
      for (; x < run_end; ++x, line += panel_units) {
        GANGLION_UNROLL
        for (std::size_t i = 0; i < Rows * vectors; ++i) {
          sums[i / vectors][i % vectors].add(x[i / vectors * words],
                                             line + offset_of(i % vectors, words * panel_units));
        }
      }
      GANGLION_UNROLL
      for (std::size_t i = 0; i < Rows * vectors; ++i) {
        sums[i / vectors][i % vectors].end_run();
      }
    }
    GANGLION_UNROLL
    for (std::size_t i = 0; i < Rows * vectors; ++i) {
      hn::StoreU(sums[i / vectors][i % vectors].total(), floats,
                 pass.sums.lane(lane + i / vectors) + panel * panel_units + i % vectors * width);
    }
  }
};

template <class Sums, std::size_t Rows>
struct integer_panels {
  template <std::size_t Panels>
  static void run(std::size_t panel, const integer_pass& pass) {
    in_tiles<Rows, integer_lanes<Sums, Panels>>({0, pass.sums.lanes}, panel, pass);
  }
};

template <class Sums, std::size_t Rows, std::size_t Panels>
void accumulate_integers(const integer_pass& pass) {
  if (pass.sums.lanes == 1) {
    in_tiles<single_tile_panels, integer_panels<Sums, 1>>(pass.panels, pass);
  } else {
    in_tiles<Panels, integer_panels<Sums, Rows>>(pass.panels, pass);
  }
}

template <class Sums>
struct updated_panels {
  template <std::size_t Panels>
  static HWY_NOINLINE void run(std::size_t panel, const integer_update& update) {
    constexpr std::size_t vectors = Panels * panel_vectors;
    const integer_pass& pass = update.pass;
    const std::size_t panel_stride = pass.words * panel_units;
    const std::int32_t* const weights = pass.weights + panel * panel_stride;
    for (std::size_t lane = 0; lane < pass.sums.lanes; ++lane) {
      const changed_word* change = update.changes + update.lane_starts[lane];
      const changed_word* const end = update.changes + update.lane_starts[lane + 1];
      if (change == end) {
        continue;
      }
      Sums sums[vectors];  // NOLINT(modernize-avoid-c-arrays): they stay in registers
      GANGLION_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        sums[v].start(pass.starts[lane]);
      }
      while (change < end) {
        const changed_word* const run_end =
            change + std::min<std::size_t>(pass.run_words, end - change);
        for (; change < run_end; ++change) {
          const std::int32_t* const line = weights + change->word * panel_units;
          GANGLION_UNROLL
          for (std::size_t v = 0; v < vectors; ++v) {
            sums[v].add(change->x, line + offset_of(v, panel_stride));
          }
        }
        GANGLION_UNROLL
        for (std::size_t v = 0; v < vectors; ++v) {
          sums[v].end_run();
        }
      }
      GANGLION_UNROLL
      for (std::size_t v = 0; v < vectors; ++v) {
        float* const at = pass.sums.lane(lane) + panel * panel_units + v * width;
        hn::StoreU(hn::Add(hn::LoadU(floats, at), sums[v].total()), floats, at);
      }
    }
  }
};

template <class Sums>
void update_integers(const integer_update& update) {
  // The lanes of a batch come back to a tile's weights, so those should fit the L1 cache.
  constexpr std::size_t batch_panels = 2;
  if (update.pass.sums.lanes == 1) {
    in_tiles<single_tile_panels, updated_panels<Sums>>(update.pass.panels, update);
  } else {
    in_tiles<batch_panels, updated_panels<Sums>>(update.pass.panels, update);
  }
}

template <class Sums, std::size_t Rows, std::size_t Panels>
constexpr integer_kernels kernels_with{accumulate_integers<Sums, Rows, Panels>,
                                       update_integers<Sums>};

// Each product needs a register of its own, so a tile is half as large as one of floats.
constexpr integer_kernels in_pairs =
    kernels_with<sums_of_pairs, (many_registers ? 6 : 3), (many_registers ? 2 : 1)>;

#if HWY_TARGET <= HWY_AVX3_DL
/// A sum for each unit, which takes four terms of 8 bits at a time.
struct sums_of_fours {
  integer_vector sum;

  HWY_INLINE void start(std::int32_t value) { sum = hn::Set(panel_integers, value); }
  static HWY_INLINE void end_run() {}

  // Highway 1.0 picks this target only where AVX-512 has VNNI, but neither wraps the instruction
  // nor tells the compiler of it.
  HWY_INLINE void add(std::int32_t x_four, const std::int32_t* weights) {
    asm("vpdpbusd %2, %1, %0"
        : "+v"(sum.raw)
        : "v"(hn::Load(panel_integers, weights).raw), "v"(hn::Set(panel_integers, x_four).raw));
  }

  HWY_INLINE vector total() const { return hn::ConvertTo(floats, sum); }
};

constexpr integer_kernels in_fours =
    kernels_with<sums_of_fours, batch_tile_rows, batch_tile_panels>;
#elif HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
/// The same without VNNI. It keeps two sums of 16 bits for each unit, and widens them after a run.
struct sums_of_fours {
  static constexpr hn::Repartition<std::int16_t, panel_tag> shorts{};

  integer_vector sum;
  hn::Vec<decltype(shorts)> halves;

  HWY_INLINE void start(std::int32_t value) {
    sum = hn::Set(panel_integers, value);
    halves = hn::Zero(shorts);
  }

  // Highway 1.0 does not wrap this instruction. The addition is here too, or GCC copies each sum.
  HWY_INLINE void add(std::int32_t x_four, const std::int32_t* weights) {
    hn::Vec<decltype(shorts)> terms;
    asm("vpmaddubsw %3, %2, %1; vpaddw %1, %0, %0"
        : "+v"(halves.raw), "=&v"(terms.raw)
        : "v"(hn::Load(panel_integers, weights).raw), "v"(hn::Set(panel_integers, x_four).raw));
  }

  HWY_INLINE void end_run() {
    integer_vector unused = hn::Zero(panel_integers);  // On x86 all goes into the first sum.
    sum = hn::ReorderWidenMulAccumulate(panel_integers, halves, hn::Set(shorts, 1), sum, unused);
    halves = hn::Zero(shorts);
  }

  HWY_INLINE vector total() const { return hn::ConvertTo(floats, sum); }
};

constexpr integer_kernels in_fours = kernels_with<sums_of_fours, 4, batch_tile_panels>;
#else
constexpr integer_kernels in_fours{};
#endif

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
