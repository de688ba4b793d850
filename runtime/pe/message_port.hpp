#pragma once

#include "fabric/node.hpp"
#include "population/local_population.hpp"

namespace ganglion {

/// A PE's side of addressed messages, and of all packets that controllers see. It makes packets of
/// what the units send, and puts those that arrive into the mailboxes.
class message_port {
public:
  /// `populations` are the PE's, by layer, and must outlive it.
  message_port(const partitioned_model& model, node& owner,
               const std::vector<std::unique_ptr<local_population>>& populations)
      : model_(&model), owner_(&owner), populations_(&populations) {}

  /// Takes what a population has sent in the turns that have ended.
  void collect(local_population& source);
  /// Posts those. One for this PE alone is no packet, unless `posts_all`.
  void post(bool is_traffic, bool posts_all = false);

  /// Whether the PE takes part in counting packets.
  bool is_counting() const;
  /// Says that all of a tick's packets have been posted, or all of a free run's.
  void close(std::uint64_t tick, bool is_traffic);
  /// Takes a message, a leg, or the count of those that are due.
  void receive(packet&& item);
  bool is_complete() const;
  /// Whether a controller may yet release a packet. As of the last tick that was complete.
  bool is_anything_held() const { return is_anything_held_; }

  /// Delivers the messages of the tick that was closed, in their order, and returns the outputs
  /// and spikes that came with them. Requires `is_complete`.
  packet_batch end_tick();
  /// The packets of that tick, with `others` that belong to round 0.
  std::map<std::uint32_t, std::size_t> count_by_round(std::size_t others) const;
  /// Under the free clock: delivers all that have come.
  void deliver_latest();
  /// Under the simulated clock: delivers the messages among `arrived`, and leaves the outputs. They
  /// keep their order unless `is_whole_tick`.
  void deliver_among(packet_batch& arrived, bool is_whole_tick);

private:
  void unpack(packet item, packet_batch& outputs, bool is_whole_tick);
  void deliver(bool in_order_of_senders);

  const partitioned_model* model_;
  node* owner_;
  const std::vector<std::unique_ptr<local_population>>* populations_;
  std::vector<sent_message> outgoing_;
  std::vector<sent_message> local_;  ///< From this PE's units to each other, in their order.
  std::vector<sent_message> incoming_;
  std::map<std::uint64_t, packet_batch> arrived_;  ///< By tick.
  std::optional<std::uint64_t> closed_tick_;
  std::optional<std::uint64_t> due_;
  std::uint64_t delivered_early_ = 0;  ///< Under the free clock.
  bool is_anything_held_ = false;
};

}  // namespace ganglion
