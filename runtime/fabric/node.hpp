#pragma once

#include "fabric/combining.hpp"
#include "fabric/packet_counter.hpp"
#include "fabric/running_minimum.hpp"

namespace ganglion {

class node;

/// What a node has besides its router: a `processor` if it holds units, and a `controller_client`
/// if it is a controller that sees packets.
class node_client {
public:
  using maker = std::function<std::unique_ptr<node_client>(node& owner)>;

  virtual ~node_client() = default;

  /// Only queues the packet, so the client may itself be the sender.
  virtual void receive(packet&& item) = 0;
  /// Does all that can be done without waiting.
  virtual void advance() = 0;
  virtual void wake() = 0;
  /// Only while it has no command. It calls `node::end_timed_turn` when it is done.
  virtual void begin(timed_turn& turn) = 0;
  /// Carries out a `host_command::release`.
  virtual void release() = 0;
  /// Such as "in tick 4 for 'a.y' from PE 2". Empty if it is idle.
  virtual std::string describe_wait() const = 0;
};

/// What every node does: it forwards packets, and combines reductions and replies on their way to
/// the host. Anything more is its client's. It knows nothing of CAF.
class node {
public:
  /// `port` must outlive the node.
  node(const partitioned_model& model, node_id id, link_port& port, node_client::maker make_client);
  node(const node&) = delete;
  node& operator=(const node&) = delete;
  ~node() = default;

  /// Takes a packet from a link, or one of control from this node's processor.
  void handle(packet&& item);
  /// Takes any other packet from this node's client.
  void post(packet&& item);
  /// The same for one that no controller is to see.
  void post_directly(packet&& item);
  /// Says that the client has posted all that it has for a round. See `packet_counter`.
  void close_round(std::uint64_t tick, content::sent_count count);
  /// Null unless what `is_traffic` has to be recorded.
  job_trace* job_trace_for(bool is_traffic) { return is_traffic ? job_trace_.get() : nullptr; }
  /// Does all the work that the packets so far allow, and sends what comes of it.
  void advance();
  void flush() { router_.flush(); }
  /// The answer to `wake_later`.
  void wake() { client_->wake(); }
  void wake_later() { port_->wake_later(); }

  /// Until that ends, what the processor posts goes into the turn, to travel in simulated time.
  void begin_timed_turn(std::shared_ptr<timed_turn> turn);
  void end_timed_turn() { port_->hand_back(std::move(timed_turn_)); }
  /// Adds a part to the reply to a command: this node's own, or a child's.
  void collect(std::uint64_t serial, reply part);

  node_id id() const { return id_; }
  const host_command::record& recording() const { return recording_; }
  /// What it is waiting for, a line for each thing.
  std::vector<std::string> describe_waits() const;

private:
  struct pending_reply {
    reply total;
    std::size_t parts_missing;
  };

  /// Gives the node a client for as long as it has units.
  void update_client();
  void deliver(packet&& item);
  void take_command(packet&& item);
  void pass_minimum_on();
  void combine(packet&& item);

  const partitioned_model* model_;
  node_id id_;
  link_port* port_;
  std::unique_ptr<const routing> routing_;
  router router_;
  host_command::record recording_;
  running_minimum minimum_;
  packet_counter counter_;
  std::unique_ptr<job_trace> job_trace_;
  node_client::maker make_client_;
  std::unique_ptr<node_client> client_;
  std::vector<pending_reduction> reductions_;
  std::map<std::uint64_t, pending_reply> replies_;
  std::shared_ptr<timed_turn> timed_turn_;
};

}  // namespace ganglion
