#pragma once

#include "actors/idle_work.hpp"
#include "partition/partitioned_model.hpp"
#include "protocol/packet.hpp"
#include "protocol/timed_turn.hpp"

namespace ganglion {

/// The way to the nodes of other processes.
class remote_nodes {
public:
  virtual ~remote_nodes() = default;
  virtual bool holds(node_id node) const = 0;
  /// Any thread may call these.
  virtual void send(node_id node, const packet_batch& packets) = 0;
  virtual void look_for_mail() = 0;
  virtual packet_batch unpack(std::string_view message) const = 0;
};

/// The actor system of one run in one process. CAF stays behind this header. The thread that owns
/// it is one of those that run the actors, for as long as it is within `run_until`.
class engine {
public:
  /// Spawns the host's actor, and one for each node that is not among `others`. That may be null.
  /// It and `model` must outlive the engine.
  engine(const partitioned_model& model, const run_options& options, remote_nodes* others);
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;
  ~engine();

  /// Sends from the host's actor to the node that it is attached to.
  void send(packet_batch packets);
  /// Sends it straight to its PE. Its `is_back` is set within a later `run_until`.
  void send(std::shared_ptr<timed_turn> turn);
  /// What the host's actor has been sent.
  packet_batch& packets();

  /// Returns false if no actor can move before `done` holds.
  bool run_until(const std::function<bool()>& done);
  /// Waits for a message to one of this thread's actors. Returns false if none has come.
  bool sleep(std::chrono::milliseconds time_max);
  /// What its threads do while they wait for a message. The caller is the owner.
  idle_work& spare_time();
  /// Asks each node what it waits for.
  stall_report inquire();

  // Any thread may call these.

  /// Hands a node a message from another process.
  void deliver(node_id node, std::string message);
  /// Ends a `sleep`, or has `run_until` look at its condition.
  void nudge();

private:
  struct system;
  std::unique_ptr<system> system_;
};

}  // namespace ganglion
