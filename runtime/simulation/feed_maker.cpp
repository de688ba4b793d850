#include "simulation/feed_maker.hpp"

#include <fmt/format.h>

#include <cstring>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

/// About a microsecond's worth, since a packet that comes meanwhile has to wait.
constexpr std::size_t part_bytes = 6000;

}  // namespace

feed_maker::feed_maker(deployment& net, std::span<const feeder> feeders, std::uint64_t first,
                       std::uint64_t steps)
    : net_(&net), feeders_(feeders), first_(first), steps_(steps) {
  std::size_t bytes_in_part = 0;
  for (std::size_t index = 0; index < feeders.size(); ++index) {
    if (!feeders[index].find_row) {
      continue;
    }
    copied_.resize(feeders.size());
    copied_[index] = payload(steps * step_bytes(feeders[index]));
    const channel_schema& feed = net.model().schema().at(feeders[index].channel);
    const std::size_t lanes = feed.per_lane ? net.position().lanes : 1;
    const std::size_t row_bytes = feed.bytes(1);
    std::byte* to = copied_[index].data();
    for (std::uint64_t step = first; row_bytes > 0 && step < first + steps; ++step) {
      for (std::size_t lane = 0; lane < lanes; ++lane, to += row_bytes) {
        const std::span<const std::byte> row = feeders[index].find_row(step, lane);
        if (row.size() != row_bytes) {
          throw input_error(fmt::format("plan: {} takes rows of {}, but its feeder gave one of {}",
                                        feed.name, counted(feed.width, "value"),
                                        row.size() / feed.element.size));
        }
        rows_.push_back({row.data(), to, row_bytes});
        if ((bytes_in_part += std::max<std::size_t>(row_bytes, 256)) >= part_bytes) {
          part_ends_.push_back(rows_.size());
          bytes_in_part = 0;
        }
      }
    }
  }
  if (!rows_.empty()) {
    part_ends_.push_back(rows_.size());
    net.nodes().spare_time().begin(part_ends_.size(),
                                   [this](std::size_t part) { copy_part(part); });
  }
}

feed_maker::~feed_maker() {
  net_->nodes().spare_time().finish();
}

std::size_t feed_maker::step_bytes(const feeder& source) const {
  return net_->model().schema().at(source.channel).bytes(net_->position().lanes);
}

void feed_maker::copy_part(std::size_t part) const {
  const std::size_t first = part > 0 ? part_ends_[part - 1] : 0;
  const auto rows = std::span(rows_).subspan(first, part_ends_[part] - first);
  // Shuffled rows come from main memory, and the processor cannot foresee which is next.
  for (const row_copy& row : rows) {
    for (std::size_t at = 0; at < std::min<std::size_t>(row.bytes, 256); at += 64) {
      __builtin_prefetch(row.from + at);
    }
  }
  for (const row_copy& row : rows) {
    std::memcpy(row.to, row.from, row.bytes);
  }
}

payload feed_maker::take(std::size_t index) {
  const feeder& source = feeders_[index];
  if (source.find_row) {
    net_->nodes().spare_time().finish();
    return copied_[index];
  }
  const std::size_t size = step_bytes(source);
  payload values(steps_ * size);
  for (std::uint64_t step = 0; step < steps_; ++step) {
    source.fill(first_ + step, values.bytes().subspan(step * size, size));
  }
  return values;
}

}  // namespace ganglion
