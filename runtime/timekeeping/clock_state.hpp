#pragma once

#include <deque>

#include <ganglion/detail/timed_machine.hpp>
#include <ganglion/timing.hpp>

#include "fabric/combining.hpp"
#include "protocol/timed_turn.hpp"

namespace ganglion {

// All that the simulated clock keeps, as plain values. Checkpoints hold it, so a change here is a
// change of their format. Steps are counts within one `advance`.

/// A packet that is on its way, or waits at a PE to be latched.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a packet cannot throw
struct packet_in_flight {
  packet item{};
  std::uint64_t steps_before = 0;  ///< That its sender had ended.
  std::uint32_t readers_left = 0;
  bool is_news = false;  ///< Whether it differs from the one before it.
};

/// By the tickets that the `timed_machine` knows them by.
struct packet_pool {
  std::deque<packet_in_flight> packets;
  std::vector<std::uint32_t> free_tickets;
};

/// What a node has told a neighbour in the bound's tree, and heard from it.
struct tree_link {
  node_id neighbour{};
  std::uint64_t heard = 0;
  std::uint64_t told = 0;
};

struct pe_progress {
  enum class activity : std::uint8_t {
    waiting,
    ready,
    computing,
    sending,
    learning,
    asleep,  ///< No guard was ready, and none can be until a value comes.
  };

  activity doing = activity::waiting;
  std::uint64_t ended = 0;  ///< Steps.
  std::uint32_t turn = 0;   ///< Among its own in a step.
  std::uint32_t idle_turns = 0;
  bool has_unread_values = false;
  std::uint64_t seen_from = 0;  ///< The tick after its last turn in which a unit fired.
  std::optional<std::uint64_t> last_turn_tick;
  std::vector<std::uint32_t> inbox;
  std::uint64_t feeds_heard = 0;
  /// Under bound 0: the packets that have come for each tick, from the first that is incomplete.
  std::deque<std::uint32_t> heard_by_tick;
  std::uint64_t first_incomplete_tick = 0;
  std::vector<std::uint64_t> steps_heard;  ///< For each of its sources.
  std::map<channel_id, std::uint64_t> last_posted;
  // Of the turn that it is at.
  turn_outcome outcome;
  staleness_sums reads;
  job::compute learning;
  picoseconds began_at = 0;
  picoseconds sent_at = 0;
  picoseconds learnt_at = 0;
};

/// A step that some PE has come to, but the host has not yet been told of.
struct step_in_progress {
  std::uint64_t pes_ended = 0;
  std::uint64_t pes_asleep = 0;
  std::uint64_t fired = 0;
  std::uint64_t hash = 0;
  std::uint64_t postings_on_the_way = 0;
  packet_batch watched;
  std::map<channel_id, payload> feeds;
  std::map<node_id, kept_fields> kept;  ///< Of the PEs that have gone on.
};

/// Tells one `advance` from another.
struct timed_call {
  std::uint64_t steps_before = 0;  ///< Of the run.
  std::uint64_t steps = 0;
  accounting_level counts = accounting_level::nothing;

  bool operator==(const timed_call&) const = default;
};

/// A plan without its callbacks. It gives the same program.
struct plan_outline {
  std::vector<phase> phases;
  std::vector<channel_id> fed;
  std::vector<channel_id> watched;
  bool is_hashed = false;
};

struct call_progress {
  timed_call call;
  plan_outline outline;
  ganglion::timing timing;
  std::uint64_t first_step = 0;  ///< Where the timekeeper took the call up, in `first_tick`.
  std::uint64_t first_tick = 0;
  std::uint64_t told = 0;      ///< To the host.
  std::uint64_t released = 0;  ///< Of those, the ones that the host has dealt with.
  std::uint64_t fed = 0;
  std::uint64_t most_begun = 0;
  std::uint64_t most_ended = 0;
  /// Whether each turn reads exactly the ticks before it. After a change, bound 0 becomes so only
  /// when the PEs have met.
  bool is_exact = false;
  bool waits_for_host = false;  ///< Under bound 0: for what it decides after each step.
  bool has_rested = false;      ///< Then the PEs have yet to be set going again.
  bool is_lead_unmeasured = false;
  std::optional<std::uint64_t> meeting;  ///< No PE goes beyond this step until all have ended it.
  std::uint64_t late_postings = 0;       ///< On their way, from steps that have been told.
  std::uint64_t postings = 0;            ///< On their way, from any step.
  std::uint64_t news = 0;                ///< Among those.
  std::uint64_t resting_hash = 0;        ///< Of the PEs that have no turn.
  std::vector<pe_progress> pes;          ///< By node.
  std::vector<node_id> ready;
  std::deque<step_in_progress> steps;  ///< From the first that has not been told.
  std::vector<std::vector<tree_link>> bound_tree;
  std::map<node_id, std::vector<pending_reduction>> reductions;
  std::vector<edit_request> requests;
  packet_pool mail;
};

struct controller_progress {
  std::optional<std::uint64_t> open_tick;         ///< The first that it has yet to end.
  bool is_held_over = false;                      ///< That is open only since it holds a packet.
  std::map<std::uint64_t, std::uint64_t> coming;  ///< By tick: the packets from below.
  bool has_news = false;                          ///< Among what it holds.
};

/// What messages, timers and controllers add to a `call_progress`.
struct mail_progress {
  // Under bound 0 the PEs then take one tick at a time.
  std::uint64_t open_tick = 0;
  std::uint64_t turns_open = 0;
  std::uint64_t packets_out = 0;  ///< Of the units, once for each target.
  bool waits_for_alarm = false;

  std::map<node_id, picoseconds> alarms;
  std::set<node_id> restless;  ///< The nodes whose `prospects` need turns.
  std::map<node_id, controller_progress> controllers;
};

struct clock_state {
  machine_state machine;
  staleness_sums staleness;
  std::optional<call_progress> call;
  std::map<node_id, std::vector<saved_latch>> latches;
  mail_progress mail;  ///< From format 4 on.
};

}  // namespace ganglion
