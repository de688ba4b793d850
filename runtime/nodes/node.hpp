#pragma once

#include "nodes/journal.hpp"
#include "nodes/running_minimum.hpp"

namespace ganglion {

class processor;
class share_maker;

/// What every node does: it forwards packets, and combines reductions and reports on their way to
/// the host. That is all of a controller. A PE also has a processor. It knows nothing of CAF.
class node {
public:
  /// `port` and `shares` must outlive the node.
  node(const blueprint& plans, node_id id, link_port& port, share_maker& shares);
  node(const node&) = delete;
  node& operator=(const node&) = delete;
  ~node();

  /// Takes a packet from a link, or one of control from this node's processor.
  void handle(packet item);
  /// Takes any other packet from this node's processor.
  void post(packet item);
  /// Null unless what `is_traffic` has to be recorded.
  journal* journal_for(bool is_traffic) { return is_traffic ? journal_.get() : nullptr; }
  /// Does all the work that the packets so far allow, and sends what comes of it.
  void advance();
  void flush() { router_.flush(); }
  /// The answer to `wake_later`.
  void wake();
  void wake_later() { port_->wake_later(); }

  /// Adds a part to the report on an order: this node's own, or a child's.
  void collect(std::uint64_t serial, report part);

  node_id id() const { return id_; }
  const order::record& recording() const { return recording_; }
  /// What it is waiting for, a line for each thing.
  std::vector<std::string> describe_waits() const;

private:
  struct pending_reduction {
    std::uint64_t tick;
    content::partial total;
    std::size_t parts_missing;
  };
  struct pending_report {
    report total;
    std::size_t parts_missing;
  };

  void post_in_slots(const packet& item);
  void deliver(packet item);
  void take_order(packet item);
  void pass_minimum_on();
  void combine(const packet& item, content::partial part);
  /// How many parts of a reduction meet here.
  std::size_t parts_of(channel_id reduction) const;
  void pass_on(std::uint64_t tick, bool is_traffic, content::partial total);

  const blueprint* plans_;
  node_id id_;
  link_port* port_;
  router router_;
  order::record recording_;
  running_minimum minimum_;
  std::unique_ptr<journal> journal_;
  std::unique_ptr<processor> processor_;
  std::vector<pending_reduction> reductions_;
  std::map<std::uint64_t, pending_report> reports_;
};

}  // namespace ganglion
