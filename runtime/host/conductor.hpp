#pragma once

#include <deque>

#include "remote/crew.hpp"

namespace ganglion {

/// Sends the host's orders to every node, and hands back their merged reports in the same order.
class conductor {
public:
  using packet_listener = std::function<void(const packet&)>;

  /// `workers` is null for a run in one process.
  conductor(const blueprint& plans, const run_options& options, crew* workers);

  /// `feeds` travel in the same parcel.
  void issue(order::any given, parcel feeds = {});
  /// The report on the oldest order that is still out. Other packets go to `listener` meanwhile.
  report await(const packet_listener& listener = {});
  /// Tells every PE to end the last order, which is of the free clock.
  void halt();
  /// Issues and awaits. Throws `run_error` if an earlier call left an order out, by throwing.
  report carry_out(order::any given);

  std::size_t orders_out() const { return issued_ - answered_; }
  void require_idle() const;
  /// The actors that the reports so far have counted.
  std::size_t spawned() const { return spawned_; }

private:
  /// Runs actors until the host has packets. If none can move before then, throws `run_error`,
  /// saying who died and who waits for what.
  parcel receive();

  const blueprint* plans_;
  crew* workers_;
  std::unique_ptr<gateway> gateway_;
  engine engine_;
  std::optional<mailroom::attachment> attachment_;
  std::uint64_t issued_ = 0;
  std::uint64_t answered_ = 0;
  std::size_t spawned_ = 0;
  std::deque<packet> mail_;
};

}  // namespace ganglion
