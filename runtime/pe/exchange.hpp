#pragma once

#include <utility>

#include "pe/inlet.hpp"
#include "pe/outlet.hpp"
#include "pe/schedule.hpp"

namespace ganglion {

/// A PE's side of every channel: it posts what the PE's units make, and latches what they read.
///
/// Each PE with a turn posts to each of its readers, even if it has nothing to say. So a reader
/// knows by counting when a tick is complete, and needs no barrier. An empty packet is no traffic.
class exchange {
public:
  exchange(const partitioned_model& model, node& owner) : model_(&model), owner_(&owner) {}

  /// Takes a posting, a feed's values, a reduction's result, or a part of a subscription.
  void receive(packet&& item);

  // These two are for the channels that the model's last revision has changed.
  /// Gives them new outlets. It comes first on every PE, since a subscription may overtake a
  /// command.
  void release();
  /// Sets up their latches, and asks the publishers.
  const latch_layouts& subscribe();
  std::ptrdiff_t subscriptions_missing() const { return subscriptions_missing_; }

  std::uint64_t tick() const { return tick_; }
  const latch_set& latches() const { return latches_; }
  void set_lanes(std::size_t lanes);
  void resume(const host_command::resume& saved);

  /// A feed that has yet to arrive for the coming step.
  std::optional<channel_id> missing_feed(const program& script);
  /// Returns how many of them the PE reads.
  std::size_t latch_feeds(const program& script);

  /// Posts what `units`, which had a turn, have made. It may be nothing.
  void post_turn(const turn_call& call, const local_population& source, const selection& units);
  /// Posts every value again, for a refresh.
  void post_all(const turn_call& call, const local_population& source);
  /// Sends a population's parts of reductions.
  void contribute(const turn_call& call, const local_population& source);

  // Under the free clock, the tick is a Lamport clock: it is later than all that the PE has heard.
  void post_latest(const turn_call& call, const local_population& source, std::uint64_t first_tick,
                   bool is_last);
  void reach_tick(std::uint64_t tick) { tick_ = std::max(tick_, tick); }
  /// Latches what has come, of a run that began in `first_tick`. Returns how many were last ones.
  std::size_t latch_latest(std::uint64_t first_tick);
  std::size_t publisher_count(channel_id channel) const;

  // Under the simulated clock, the timekeeper says which tick it is and what has come.
  std::uint64_t exchange_tick(std::uint64_t tick) { return std::exchange(tick_, tick); }
  /// See `timed_turn`.
  void latch_arrivals(packet_batch& arrived, std::optional<std::uint64_t> seen_from);
  std::vector<saved_latch> save_latches() const;
  void load_latches(const std::vector<saved_latch>& saved);
  output_view output_of(const local_population& source, channel_id channel) const;

  /// Works out how many packets the present tick brings.
  void expect(const phase_program& phase, const schedule& turns, bool counts_outputs);
  /// How many of those that have come are traffic.
  std::size_t traffic_arrived() const {
    return std::ranges::count_if(inbox_.front(), &packet::is_traffic);
  }
  bool is_complete() const { return inbox_.front().size() == expected_; }
  /// Latches them, and the outputs that came by way of controllers. Requires `is_complete`.
  void close_tick(bool time_passes, packet_batch passed_on);
  /// What has not come, such as "'a.y' from PE 2".
  std::string describe_missing(const phase_program& phase, const schedule& turns) const;

private:
  /// Empty if all of the turn's packets have come.
  std::string describe_missing(const turn_program& turn, const schedule& turns) const;

  const partitioned_model* model_;
  node* owner_;
  latch_set latches_;
  latch_layouts slots_;
  std::vector<std::optional<inlet>> inlets_;
  std::vector<std::optional<outlet>> outlets_;
  std::ptrdiff_t subscriptions_missing_ = 0;
  std::uint64_t tick_ = 0;
  std::size_t expected_ = 0;
  /// By tick, from the present one. The host's lead bounds it.
  std::deque<packet_batch> inbox_ = std::deque<packet_batch>(1);
  packet_batch latest_;
};

}  // namespace ganglion
