#pragma once

#include "timekeeping/call_layout.hpp"
#include "timekeeping/packet_carrier.hpp"
#include "timekeeping/turn_port.hpp"

namespace ganglion {

/// What a run under the simulated clock needs from the host as it goes.
struct host_services {
  /// The values of each feed, for the step after so many.
  std::function<std::map<channel_id, payload>(std::uint64_t steps_before)> make_feeds;
  /// Whether an observer will look at the net after so many steps.
  std::function<bool(std::uint64_t steps)> will_look;
  host_command::record recording;
  /// After so many steps the net may be changed by hand. Under bound 0 no PE goes further.
  std::uint64_t suspension = UINT64_MAX;
};

/// What has happened since the host last took it, in the order of time.
struct timed_events {
  event_log log;
  std::vector<lead_event> leads;
  std::uint64_t lead_max = 0;
  std::optional<divergence> diverged;
};

/// A step that the slowest PE has ended.
struct reached_step {
  step_in_progress step;
  bool is_silent =
      false;  ///< No unit has fired, and no value is on its way that could change that.
  std::vector<edit_request> requests;
};

/// What lasts from one `timed_run` to the next.
struct timed_surroundings {
  const partitioned_model* model;
  turn_port* actors;
  feed_slicer* feeds;
  packet_carrier carrier;
  timed_events events;
  staleness_sums staleness;
};

/// One `advance` under the simulated clock. It takes the machine's events in the order of time, and
/// gives a PE's actor its turn at the moment when that may begin, with the packets that have come.
///
/// A turn's arithmetic is done at its beginning, and tells how long it takes. Its packets are held
/// until its end. So turns that begin together run on several threads, and so do all those that
/// overlap, once their work is known from the step before.
class timed_run {
public:
  /// Starts at `progress.first_step`, unless `progress` has PEs already. The rest must outlive it.
  timed_run(timed_surroundings& around, timed_machine& machine, call_progress progress,
            mail_progress mail, std::shared_ptr<const program> script,
            const connection_census& census);

  /// For a program that has been compiled again. `census` is set after edits, which must have found
  /// it at rest and moved no unit.
  void follow(std::shared_ptr<const program> script, const connection_census* census);
  /// Returns nothing if it has only worked for a while.
  std::optional<reached_step> advance(const host_services& host);

  /// Lets no time pass. The PEs latch what has arrived, and then take the host's commands.
  void pause();
  /// The same, after time has passed until the turns that have begun are ended and every packet has
  /// arrived. The host may then change the net.
  void come_to_rest();

  // These require a pause.
  const call_progress& progress() const { return now_; }
  const mail_progress& mail() const { return mail_; }
  /// Whether a message has yet to reach a mailbox.
  bool has_messages_on_the_way() const;
  /// Whether any that differs from the one before it has arrived, and waits for its tick to end.
  bool has_outputs_to_latch() const;
  /// Whether a value that has yet to arrive differs from the one before it.
  bool has_news_on_the_way() const;
  /// Whether a PE has begun a step after the one last told, and `kept` lacks it.
  bool is_anyone_ahead_of(const std::map<node_id, kept_fields>& kept) const;

  std::uint64_t tick_after(std::uint64_t steps) const {
    return now_.first_tick + (steps - now_.first_step) * script_->phases.size();
  }

private:
  using activity = pe_progress::activity;

  /// A PE's things that no checkpoint needs.
  struct pe_scratch {
    std::shared_ptr<timed_turn> turn;
    bool is_out = false;
    std::vector<std::optional<job::compute>> known_work;  ///< Of its predictable turns.
  };

  pe_progress& at(node_id pe) { return now_.pes[index_of(pe)]; }
  const pe_layout& layout_of(node_id pe) const { return layout_.pes[index_of(pe)]; }
  step_in_progress& step_after(std::uint64_t steps);
  std::uint64_t next_tick(node_id pe) const;
  bool is_counted() const { return now_.call.counts == accounting_level::traffic_and_updates; }
  bool keeps_a_bound() const { return now_.timing.mode == mode::bounded && now_.timing.bound > 0; }

  // The steps, in timed_run.cpp.
  void start();
  void survey();
  void meet();
  void release_pes();
  void take(const timed_machine::happening& event);
  bool end_instant();
  void note_leads();
  bool pass_sleepers();
  bool is_idle_everywhere();
  bool is_step_reached();
  reached_step tell_step();
  void end_step(node_id pe);

  // The turns, in timed_turns.cpp.
  bool may_begin(node_id pe);
  bool has_heard_earlier_ticks(node_id pe);
  void consider(node_id pe);
  void wake(node_id pe);
  void begin_turns();
  void begin_turn(node_id pe);
  void send_turn(node_id pe);
  timed_turn& fill_turn(node_id pe, std::uint64_t before_tick, bool takes_feeds);
  void await(node_id pe);
  void end_turn(node_id pe);
  void post_outcome(node_id pe, turn_outcome& done);
  void rouse(node_id pe);
  void take_firings(node_id pe, firing_record& fired);
  bool may_sleep() const;
  void weigh_staleness(node_id pe);
  void note_update(node_id pe, std::uint64_t updates);
  void note_rest_of_turn(node_id pe);
  void hand_over(std::span<const node_id> pes);

  // The packets, in timed_packets.cpp.
  void send_feeds();
  void post(packet item, std::uint64_t steps_before, bool is_news = false);
  void deliver(node_id node, std::uint32_t ticket);
  void deliver_values(node_id pe, std::uint32_t ticket);
  void note_outputs_heard(node_id pe, const content::leg& stage);
  void count_posting(const packet_in_flight& posted, std::int64_t change);
  void tell_progress(node_id node);

  // Timers, and ticks that are complete only by a count of their packets, in timed_mail.cpp.
  bool goes_tick_by_tick() const { return now_.is_exact && has_mail_; }
  void open_next_tick();
  bool try_to_open_next_tick();
  void note_outlook(node_id node, const prospects& outlook);
  bool try_to_ring_alarm();

  // The controllers that see packets, in timed_controllers.cpp.
  void start_controllers();
  void expect_at_controllers(const packet& item);
  void deliver_to_controller(node_id controller, std::uint32_t ticket);
  /// Returns whether it has kept one of the turn's packets.
  bool call_controller(node_id controller, timed_turn turn, std::uint64_t steps_before);
  void consider_controllers_above(node_id node);
  void consider_all_controllers();
  bool has_passed_on(node_id node, std::uint64_t tick);
  bool has_all_from_below(node_id controller, std::uint64_t tick);
  bool end_controllers_ticks();
  bool hurry_a_controller();
  void end_tick_at(node_id controller);
  std::uint64_t steps_before(std::uint64_t tick) const {
    return now_.first_step + (tick - now_.first_tick) / script_->phases.size();
  }

  timed_surroundings* around_;
  timed_machine* machine_;
  call_progress now_;
  mail_progress mail_;
  bool has_mail_;  ///< The net has mailboxes, timers or spikes, or controllers see its packets.
  std::set<std::pair<picoseconds, node_id>> alarms_;
  std::set<node_id> controllers_to_consider_;
  std::shared_ptr<const program> script_;
  call_layout layout_;
  std::vector<node_id> holders_;
  std::vector<pe_scratch> scratch_;
  std::vector<node_id> just_ended_;
  std::vector<staleness_sums> untold_reads_;  ///< By PE, for its next `lead_event`.
  const host_services* host_ = nullptr;       ///< Only within `advance`.
  bool records_work_ = false;
  std::uint64_t suspension_ = UINT64_MAX;
};

}  // namespace ganglion
