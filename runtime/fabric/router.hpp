#pragma once

#include "fabric/routing.hpp"
#include "protocol/timed_turn.hpp"

namespace ganglion {

/// How a node's batches leave it.
class link_port {
public:
  virtual ~link_port() = default;
  /// It may move from `packets`.
  virtual void to_neighbour(node_id neighbour, packet_batch& packets) = 0;
  /// Only for the node that the host is attached to.
  virtual void to_host(packet_batch packets) = 0;
  virtual void hand_back(std::shared_ptr<timed_turn> turn) = 0;
  /// Has `node::wake` called, once the other actors of its thread have had their go.
  virtual void wake_later() = 0;
  /// How many actors this process has spawned since any of its nodes last asked.
  virtual std::size_t take_spawn_count() = 0;
};

/// Copies packets onto one node's links, and counts them.
///
/// Under the free clock nothing else keeps a fast node from flooding a slow one. So only a few
/// batches may be on a link without a credit. Further postings wait here, where a newer one takes
/// the place of an older, and no queue outgrows the number of publishers.
class router {
public:
  router(const topology& machine, const routing& ways, node_id here, link_port& port);

  /// Queues a copy for each link that leads to a target. Returns whether this node is one.
  bool forward(const packet& item);
  void to_host(packet item) { for_host_.push_back(std::move(item)); }
  /// Sends all that is queued.
  void flush();
  /// Takes a credit, or a request for one.
  void acknowledge(node_id neighbour, content::credit word);
  /// Whether a batch of the free clock would leave at once.
  bool is_clear(node_id neighbour) { return link_to(neighbour).unanswered < unanswered_max; }

  void record_hops(bool is_wanted) { records_hops_ = is_wanted; }
  /// Moves the recorded hops into `result`.
  void take_hops(reply& result);
  void tally(reply& result) const;

private:
  static constexpr std::size_t unanswered_max = 4;

  struct outgoing_link {
    link_traffic traffic;
    packet_batch queue;
    std::uint64_t last_packet = 0;
    std::size_t unanswered = 0;
    bool needs_credit = false;  ///< Its queue holds packets of the free clock.
    bool is_urgent = false;     ///< Its queue holds others.
    std::size_t held = 0;       ///< How long its queue was when it was last thinned out.
  };

  outgoing_link& link_to(node_id neighbour);
  void queue_copy(const packet& item, const next_hop& way);
  void count(outgoing_link& link, const packet& item);
  /// Returns false if it holds the link's queue back.
  bool try_to_send(outgoing_link& link);

  const routing* routing_;
  node_id here_;
  link_port* port_;
  std::vector<outgoing_link> links_;  ///< By rising neighbour.
  std::vector<outgoing_link*> loaded_;
  std::vector<next_hop> ways_;
  packet_batch for_host_;
  std::uint64_t packets_seen_ = 0;
  std::uint64_t packets_originated_ = 0;
  std::uint64_t addressed_ = 0;
  std::uint64_t delivered_ = 0;
  bool records_hops_ = false;
  std::vector<hop_event> hops_;
};

}  // namespace ganglion
