#include "kernels/source_order.hpp"

#include <bit>
#include <numeric>

namespace ganglion {

namespace {

/// Within so many sources the order does not matter, since they come into the cache together.
constexpr unsigned bucket_bits = 8;
/// It bounds the copy that sorting needs. Units with more connections share most of their lines.
constexpr std::size_t fan_in_max = 256;

bool is_worth_sorting(const sparse_tile& tile, std::size_t slot_count) {
  constexpr std::uint32_t near = 1024;
  if (tile.slots.size() > fan_in_max * source_order::tile_units_for(slot_count) ||
      tile.slots.size() < slot_count / 64) {
    return false;
  }
  std::size_t jumps = 0;
  std::uint32_t last_middle = 0;
  for (std::size_t unit = 0; unit < tile.unit_count(); ++unit) {
    const connection_row row = tile.row(unit);
    for (std::size_t j = 1; j < row.count; ++j) {
      if (row.slot(j) < row.slot(j - 1)) {
        return false;
      }
    }
    if (row.count > 0) {
      const auto middle = static_cast<std::uint32_t>(row.slot(row.count / 2));
      jumps += std::max(middle, last_middle) - std::min(middle, last_middle) > near ? 1 : 0;
      last_middle = middle;
    }
  }
  return 2 * jumps > tile.unit_count();
}

}  // namespace

// A counting sort, which keeps each unit's connections in their order.
void source_order::try_to_sort(const sparse_tile& tile, std::size_t slot_count) {
  if (is_in_force() || !is_worth_sorting(tile, slot_count)) {
    return;
  }
  unit_bits_ = std::countr_zero(tile_units_for(slot_count));
  std::vector<std::uint32_t> next((slot_count >> bucket_bits) + 2);
  for (const std::uint32_t slot : tile.slots) {
    ++next[(slot >> bucket_bits) + 1];
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  std::vector<std::pair<std::uint32_t, float>> sorted(tile.slots.size());
  for (std::size_t slot = 0; slot < slot_count; slot += std::size_t{1} << band_bits()) {
    band_starts_.push_back(next[slot >> bucket_bits]);
  }
  band_starts_.push_back(next.back());
  for (std::uint32_t unit = 0; unit < tile.unit_count(); ++unit) {
    const connection_row row = tile.row(unit);
    for (std::size_t j = 0; j < row.count; ++j) {
      const std::size_t at = row.position(j);
      sorted[next[tile.slots[at] >> bucket_bits]++] = {tile.slots[at] << unit_bits_ | unit,
                                                       tile.weights[at]};
    }
  }
  for (std::size_t at = 0; at < sorted.size(); ++at) {
    std::tie(tile.slots[at], tile.weights[at]) = sorted[at];
  }
}

void source_order::restore(const sparse_tile& tile) {
  // Row after row first, since each connection's place in a slice takes long to find.
  std::vector<std::pair<std::uint32_t, float>> rows(tile.slots.size());
  std::vector<std::uint32_t> next(tile.unit_count());
  for (std::size_t unit = 0; unit < next.size(); ++unit) {
    next[unit] = static_cast<std::uint32_t>(tile.row_starts[unit] - tile.row_starts.front());
  }
  for (std::uint32_t band = 0; band + 1 < band_starts_.size(); ++band) {
    for (std::size_t at = band_starts_[band]; at < band_starts_[band + 1]; ++at) {
      const std::uint32_t word = tile.slots[at];
      rows[next[word & ((1U << unit_bits_) - 1)]++] = {band << band_bits() | word >> unit_bits_,
                                                       tile.weights[at]};
    }
  }
  auto connection = rows.begin();
  for (std::size_t unit = 0; unit < tile.unit_count(); ++unit) {
    const connection_row row = tile.row(unit);
    for (std::size_t j = 0; j < row.count; ++j, ++connection) {
      std::tie(tile.slots[row.position(j)], tile.weights[row.position(j)]) = *connection;
    }
  }
  band_starts_.clear();
  passes_ = 0;
  passes_to_rest_ *= 2;
}

void source_order::accumulate(const kernel_set& kernels, const sparse_tile& tile, const float* x,
                              float* sums) const {
  for (std::size_t band = 0; band + 1 < band_starts_.size(); ++band) {
    const std::size_t first = band_starts_[band];
    kernels.accumulate_by_source(tile.slots.subspan(first, band_starts_[band + 1] - first),
                                 unit_bits_, tile.weights.data() + first, x + (band << band_bits()),
                                 sums);
  }
}

}  // namespace ganglion
