#include "synapses/segment_delivery.hpp"

namespace ganglion {

namespace {

constexpr std::size_t segments_ahead = 4;
constexpr std::size_t synapses_per_line = 64 / sizeof(synapse);
/// The processor finds the rest of a longer segment by itself.
constexpr std::size_t prefetched_synapses_max = 256;

void add_while_fetching(std::span<const synapse> segment, std::span<const synapse> later,
                        float* inputs) {
  const synapse* next = later.data();
  const synapse* const last = next + std::min(later.size() - 1, prefetched_synapses_max);
  for (; segment.size() >= synapses_per_line; segment = segment.subspan(synapses_per_line)) {
    __builtin_prefetch(next);
    next += std::min<std::size_t>(synapses_per_line, last - next);
#pragma GCC unroll 8
    for (const synapse& each : segment.first<synapses_per_line>()) {
      inputs[each.cell] += each.weight;
    }
  }
  for (; next < last; next += std::min<std::size_t>(synapses_per_line, last - next)) {
    __builtin_prefetch(next);
  }
  __builtin_prefetch(last);
  for (const synapse& each : segment) {
    inputs[each.cell] += each.weight;
  }
}

}  // namespace

std::uint64_t segment_delivery::deliver(synapse_rows& rows, std::span<const std::uint32_t> segments,
                                        float* inputs) {
  std::uint64_t events = 0;
  found_.assign(segments_ahead + segments.size(), {});
  for (std::size_t index = 0; index < segments.size(); ++index) {
    found_[segments_ahead + index] = rows.synapses_of(segments[index]);
    events += found_[segments_ahead + index].size();
  }
  for (std::size_t index = 0; index < found_.size(); ++index) {
    add_while_fetching(found_[index], found_[std::min(index + segments_ahead, found_.size() - 1)],
                       inputs);
  }
  return events;
}

}  // namespace ganglion
