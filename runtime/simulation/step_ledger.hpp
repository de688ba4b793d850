#pragma once

#include "simulation/lead_meter.hpp"
#include "simulation/observer_set.hpp"

namespace ganglion {

/// What lasts through one `repeat`.
struct repeat_call {
  const plan* step = nullptr;
  std::uint64_t steps = 0;
  std::uint64_t first_step = 0;
  accounting_level counts = accounting_level::nothing;
  std::shared_ptr<const program> script;
  // Where the script began. An edit starts a new one.
  std::uint64_t script_step = 0;
  std::uint64_t script_tick = 0;
  std::uint64_t done = 0;
  std::uint64_t updates = 0;
  std::optional<std::uint64_t> stuck_step;
  std::optional<divergence> diverged;
  std::uint64_t suspension = UINT64_MAX;  ///< After so many, the net may be changed by hand.
  bool has_ended = false;                 ///< By the plan's `until`.

  bool is_over() const { return has_ended || stuck_step || diverged; }
  bool is_counted() const { return counts == accounting_level::traffic_and_updates; }
  /// Whether the host has to decide something after each step.
  bool needs_the_host() const { return step->until || script->may_edit; }
  std::uint64_t tick_after(std::uint64_t steps_done) const {
    return script_tick + (steps_done - script_step) * script->ticks_per_step;
  }
};

/// Takes what the PEs report, under any clock. It counts the steps and updates, keeps the edits
/// that are asked for, and tells the observers.
class step_ledger {
public:
  step_ledger(deployment& net, observer_set& observers) : net_(&net), observers_(&observers) {}

  deployment& net() const { return *net_; }
  observer_set& observers() const { return *observers_; }
  repeat_call& call() { return call_; }
  lead_meter& leads() { return leads_; }
  std::vector<edit_request>& requests() { return requests_; }
  /// Units that are ahead may sit out this many steps, in which silence proves no deadlock.
  std::uint64_t& silence_allowed() { return silence_allowed_; }

  void announce(std::string activity, std::uint64_t steps);
  /// Counts steps towards the announced activity.
  void note_progress(std::uint64_t steps) { activity_steps_done_ += steps; }

  /// `may_be_stuck` unless something that is on its way could end a silence.
  void take_step(const step_record& record, bool may_be_stuck = true);
  void count_steps(std::uint64_t steps);
  /// Gives a reduction's result to its watchers.
  void hear(const packet& result) const;
  /// Hands events to the observers, up to a tick before which none is yet to come.
  void take_events(reply& source, std::uint64_t ticks_complete);
  /// The same for all that the simulated clock has.
  void take_timed_events();
  /// Requires that no command is out.
  void flush_events();

  /// How many of the steps that are left may run before an observer is to look.
  std::uint64_t steps_to_look() const;
  /// Whether the steps may go on without the run loop.
  bool may_go_on() const;

private:
  deployment* net_;
  observer_set* observers_;
  repeat_call call_;
  lead_meter leads_;
  std::vector<edit_request> requests_;
  std::uint64_t silence_allowed_ = 0;
  std::string activity_ = "running";
  bool activity_is_aside_ = false;
  std::uint64_t activity_steps_done_ = 0;
  std::uint64_t activity_steps_ = 0;
};

}  // namespace ganglion
