#pragma once

#include <ganglion/dataset.hpp>
#include <ganglion/host.hpp>

namespace ganglion {

/// Rows that go through the net together, in steps of one batch each.
struct batch_run {
  std::size_t first_row;
  std::size_t lanes;
  std::size_t steps;

  std::size_t row(std::uint64_t step, std::size_t lane) const {
    return first_row + step * lanes + lane;
  }
};

/// The whole batches of `rows` rows, and then the short one if there is one.
inline std::vector<batch_run> cut_into_batches(std::size_t rows, std::size_t lanes) {
  std::vector<batch_run> runs{{0, lanes, rows / lanes}, {rows - rows % lanes, rows % lanes, 1}};
  std::erase_if(runs, [](batch_run run) { return run.lanes * run.steps == 0; });
  return runs;
}

/// Feeds each lane some columns of the row of `source` that `choose(step, lane)` names.
template <class Choose>
feeder feed_columns(channel_id channel, const matrix& source, input_span columns, Choose choose) {
  return feeder::of_rows<float>(channel, [=, &source](std::uint64_t step, std::size_t lane) {
    return source.row(choose(step, lane)).subspan(columns.first, columns.end - columns.first);
  });
}

template <class Choose>
feeder feed_rows(channel_id channel, const matrix& source, Choose choose) {
  return feed_columns(channel, source, {0, source.cols}, choose);
}

/// A batch for scoring: large enough for matrix products, small enough for a large net's columns.
inline std::size_t scoring_lanes(std::size_t values_per_lane) {
  return std::clamp<std::size_t>((std::size_t{1} << 20U) / values_per_lane, 1, 240);
}

}  // namespace ganglion
