// How the kernels cut their work into tiles that fit the registers.

// Highway includes this once for each target, so it may have no ordinary guard.
#if defined(GANGLION_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GANGLION_TILES_INL
#undef GANGLION_TILES_INL
#else
#define GANGLION_TILES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include <ganglion/detail/selection.hpp>

#include "kernels/layout.hpp"

#define GANGLION_UNROLL _Pragma("GCC unroll 32")

HWY_BEFORE_NAMESPACE();
namespace ganglion::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using panel_tag = hn::CappedTag<float, panel_units>;
using vector = hn::Vec<panel_tag>;
constexpr panel_tag floats;
constexpr std::size_t width = hn::MaxLanes(floats);
constexpr std::size_t panel_vectors = panel_units / width;

// Tiles are as large as fits the registers: 32 of them with AVX-512, else 16.
constexpr bool many_registers = width == 16;
constexpr std::size_t batch_tile_rows = width >= 8 ? 6 : 2;
constexpr std::size_t batch_tile_panels = many_registers ? 4 : 1;
constexpr std::size_t single_tile_panels = std::max<std::size_t>(1, 8 / panel_vectors);

/// Where the `v`th vector of a tile lies, when its panels are `panel_stride` apart.
constexpr std::size_t offset_of(std::size_t v, std::size_t panel_stride) {
  return v / panel_vectors * panel_stride + v % panel_vectors * width;
}

/// Calls `Work::run<Size>` on as many whole tiles as fit, and then on smaller ones.
template <std::size_t Size, class Work, class... Arguments>
HWY_INLINE void in_tiles(index_range range, const Arguments&... arguments) {
  for (; range.first + Size <= range.end; range.first += Size) {
    Work::template run<Size>(range.first, arguments...);
  }
  if constexpr (Size > 1) {
    in_tiles<(Size == 6 ? 4 : Size / 2), Work>(range, arguments...);
  }
}

}  // namespace ganglion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
