#pragma once

#include <deque>

#include "timekeeping/turn_port.hpp"
#include "transport/worker_pool.hpp"

namespace ganglion {

/// Sends the host's commands to every node, and hands back their merged replies in the same order.
class command_channel final : public turn_port {
public:
  using packet_listener = std::function<void(const packet&)>;

  /// `workers` is null for a run in one process.
  command_channel(const partitioned_model& model, const run_options& options, worker_pool* workers);

  /// `feeds` travel in the same batch.
  void issue(host_command::any given, packet_batch feeds = {});
  /// The reply to the oldest command that is still out. Other packets go to `listener` meanwhile.
  reply await(const packet_listener& listener = {});
  /// Tells every PE to end the last command, which is of the free clock.
  void halt();
  /// Issues and awaits. Throws `run_error` if an earlier call left a command out, by throwing.
  reply carry_out(host_command::any given);

  void begin_turn(const std::shared_ptr<timed_turn>& turn) override;
  void await_turn(const timed_turn& turn) override;

  idle_work& spare_time() { return engine_.spare_time(); }

  /// Timed turns too.
  std::size_t commands_out() const { return issued_ - answered_ + turns_out_; }
  void require_idle() const;
  /// The actors that the replies so far have counted.
  std::size_t spawned() const { return spawned_; }

private:
  /// Runs actors until the host has packets. If none can move before then, throws `run_error`,
  /// saying who died and who waits for what.
  packet_batch receive();

  const partitioned_model* model_;
  worker_pool* workers_;
  engine engine_;
  std::optional<inbound_queue::attachment> attachment_;
  std::uint64_t issued_ = 0;
  std::uint64_t answered_ = 0;
  std::size_t turns_out_ = 0;
  std::size_t spawned_ = 0;
  std::deque<packet> mail_;
};

}  // namespace ganglion
