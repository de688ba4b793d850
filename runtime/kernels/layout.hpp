#pragma once

#include <cstddef>

namespace ganglion {

/// Dense weights lie in panels of this many units, source after source: one cache line a source.
constexpr std::size_t panel_units = 16;

/// Sparse connections lie in slices of this many units.
constexpr std::size_t slice_units = 16;

/// A smaller block would be mostly padding, so it stores complete projections row by row.
constexpr bool is_stored_dense(std::size_t units) {
  return units >= 4;
}

/// A block's units, and those that fill its last panel.
constexpr std::size_t padded_units(std::size_t units) {
  return is_stored_dense(units) ? (units + panel_units - 1) / panel_units * panel_units : units;
}

/// The cells from one lane to the next. Lanes that lay a power of two apart would all compete for
/// the same few places in the cache.
constexpr std::size_t stride_for(std::size_t cells) {
  return cells % 256 == 0 ? cells + panel_units : cells;
}

}  // namespace ganglion
