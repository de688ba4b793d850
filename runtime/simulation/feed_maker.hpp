#pragma once

#include "simulation/deployment.hpp"

namespace ganglion {

/// Makes the values of a plan's feeds for one epoch.
///
/// The host's thread also runs PEs, so while it copies a batch all others wait. Where a feeder can
/// tell where its rows lie, they are copied beforehand by threads that wait for a packet.
class feed_maker {
public:
  /// For `steps` steps from `first`.
  feed_maker(deployment& net, std::span<const feeder> feeders, std::uint64_t first,
             std::uint64_t steps);
  feed_maker(const feed_maker&) = delete;
  feed_maker& operator=(const feed_maker&) = delete;
  ~feed_maker();

  std::uint64_t steps() const { return steps_; }
  /// The values of the feeder at this position, step after step.
  payload take(std::size_t index);

private:
  struct row_copy {
    const std::byte* from;
    std::byte* to;
    std::size_t bytes;
  };

  std::size_t step_bytes(const feeder& source) const;
  void copy_part(std::size_t part) const;

  deployment* net_;
  std::span<const feeder> feeders_;
  std::uint64_t first_;
  std::uint64_t steps_;
  std::vector<payload> copied_;  ///< By feeder. Empty if none has rows.
  std::vector<row_copy> rows_;
  std::vector<std::size_t> part_ends_;  ///< Among `rows_`.
};

}  // namespace ganglion
