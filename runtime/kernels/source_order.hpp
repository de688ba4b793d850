#pragma once

#include "kernels/kernels.hpp"
#include "kernels/layout.hpp"

namespace ganglion {

/// The connections of some whole slices of a sparse store. The last slice may be cut short.
struct sparse_tile {
  std::span<float> weights;
  std::span<std::uint32_t> slots;
  std::span<const std::size_t> row_starts;  ///< Of its units, and the end of the last.
  std::span<const sparse_slice> slices;

  std::size_t unit_count() const { return row_starts.size() - 1; }
  /// Its positions count from the tile's first.
  connection_row row(std::size_t unit) const {
    const std::size_t rank = unit % slice_units;
    const auto [start, shared] = slices[unit / slice_units];
    return {.count = row_starts[unit + 1] - row_starts[unit],
            .head_count = shared,
            .head_start = start - row_starts.front() + rank,
            .head_step = slice_units,
            .tail_start = row_starts[unit] - row_starts.front() + shared * (slice_units - rank),
            .slots = slots.data()};
  }
};

/// A second order for a tile's connections, for sources that are too many for the cache and that
/// neighbouring units do not share. In slices, each such connection fetches a cache line for one
/// value. Sorted by source, they read the sources once, in a stream, and the tile's sums stay near.
/// Where each unit's sources rise, its sum is the same chain in either order.
///
/// The tile is sorted where it lies, so this takes no memory. It has no rows until it is restored.
class source_order {
public:
  /// Of sources, in the bundle. Fewer fit a core's own cache.
  static constexpr std::size_t worthwhile_slots_min = std::size_t{1} << 18U;

  /// Each tile streams all the sources. A small one keeps its sums near, but where the sources
  /// outgrow the shared cache, fewer streams from main memory matter more.
  static std::size_t tile_units_for(std::size_t slot_count) {
    return slot_count * sizeof(float) <= std::size_t{12} << 20U ? 1U << 14U : 1U << 16U;
  }

  bool is_in_force() const { return !band_starts_.empty(); }

  /// Does nothing if that would not pay, or would change a sum.
  void try_to_sort(const sparse_tile& tile, std::size_t slot_count);
  /// Puts the connections back into slices.
  void restore(const sparse_tile& tile);
  /// Notes a pass over the whole of a restored tile. Says whether it is time to sort that again.
  bool has_rested() { return ++passes_ == passes_to_rest_; }

  /// Continues the tile's sums of products.
  void accumulate(const kernel_set& kernels, const sparse_tile& tile, const float* x,
                  float* sums) const;

private:
  unsigned band_bits() const { return 32 - unit_bits_; }

  /// A word has a connection's unit within the tile in so many bits, and its source within a *band*
  /// in the rest.
  unsigned unit_bits_ = 0;
  std::vector<std::uint32_t> band_starts_;
  std::uint64_t passes_ = 0;
  /// Sorting and restoring take as long as about 32 passes save. It doubles with each time.
  std::uint64_t passes_to_rest_ = 16;
};

}  // namespace ganglion
