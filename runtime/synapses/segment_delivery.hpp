#pragma once

#include "synapses/synapse_rows.hpp"

namespace ganglion {

/// Adds the weights of static synapses to their cells.
///
/// Each segment starts somewhere else in main memory, and most are too short for the processor to
/// see what is coming. A burst of prefetches would fill its queue of misses and stall. So one line
/// of a later segment is asked for with each line that is added, and the two waits overlap.
class segment_delivery {
public:
  /// Requires at least one segment, and keeps their order. Returns how many weights it has added.
  std::uint64_t deliver(synapse_rows& rows, std::span<const std::uint32_t> segments, float* inputs);

private:
  std::vector<std::span<const synapse>> found_;
};

}  // namespace ganglion
