#pragma once

#include <map>

#include "partition/partitioned_model.hpp"
#include "protocol/packet.hpp"

namespace ganglion {

/// The values of a feed that a latch holds, lane after lane and step after step.
payload take_slice(const payload& whole, const channel_schema& feed, const latch_layout& slots);

/// Cuts the host's feeds up, so that a PE is sent only what it reads. Those that read most of a
/// feed share one multicast.
class feed_slicer {
public:
  explicit feed_slicer(const partitioned_model& model) : model_(&model) {}

  /// Appends the packets that take a train to its readers.
  void address(const content::fed& train, std::uint64_t tick, bool is_traffic, packet_batch& sent);
  bool is_sent_to(channel_id feed, node_id pe);
  /// After edits.
  void forget() { readers_.clear(); }

private:
  struct feed_readers {
    std::vector<node_range> of_all;
    std::map<node_id, latch_layout> of_a_part;
  };

  const feed_readers& readers_of(channel_id feed);

  const partitioned_model* model_;
  std::map<channel_id, feed_readers> readers_;
};

}  // namespace ganglion
