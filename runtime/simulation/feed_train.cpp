#include "simulation/feed_train.hpp"

#include <cstring>

namespace ganglion {

namespace {

/// One thread's share at a time. Less would not pay for handing it over.
constexpr std::size_t share_bytes = std::size_t{1} << 16U;

/// Shuffled rows come from main memory, and the processor cannot foresee which is next.
void copy_rows(std::span<const std::byte* const> rows, std::size_t row_bytes, std::byte* to) {
  constexpr std::size_t bytes_ahead = 1024;
  const std::size_t rows_ahead = bytes_ahead / row_bytes + 1;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t at = 0;
         row + rows_ahead < rows.size() && at < std::min(row_bytes, bytes_ahead); at += 64) {
      __builtin_prefetch(rows[row + rows_ahead] + at);
    }
    std::memcpy(to + row * row_bytes, rows[row], row_bytes);
  }
}

}  // namespace

payload make_feed_train(const feeder& source, std::uint64_t first, std::uint64_t steps,
                        std::size_t step_bytes, std::size_t lanes, command_channel& nodes) {
  payload values(steps * step_bytes);
  if (!source.find_row || step_bytes == 0) {
    for (std::uint64_t index = 0; index < steps; ++index) {
      source.fill(first + index, values.bytes().subspan(index * step_bytes, step_bytes));
    }
    return values;
  }
  std::vector<const std::byte*> rows(steps * lanes);
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index] = source.find_row(first + index / lanes, index % lanes);
  }
  // The other threads' PEs would only wait for this one's meanwhile.
  const std::size_t row_bytes = step_bytes / lanes;
  const std::size_t share_rows = share_bytes / row_bytes + 1;
  nodes.share_work((rows.size() + share_rows - 1) / share_rows, [&](std::size_t share) {
    const std::size_t row = share * share_rows;
    copy_rows(std::span(rows).subspan(row, std::min(share_rows, rows.size() - row)), row_bytes,
              values.data() + row * row_bytes);
  });
  return values;
}

}  // namespace ganglion
