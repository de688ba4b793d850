#pragma once

#include "simulation/lead_meter.hpp"
#include "simulation/network_editor.hpp"
#include "simulation/observer_set.hpp"
#include "simulation/pause_points.hpp"

namespace ganglion {

/// Lets the PEs run a plan, an epoch at a time, and sends the feeds for each.
///
/// At most two epochs are out at once. That bounds every queue in the machine, and gives a step
/// at which all PEs are sure to stop. Epochs grow until they take some milliseconds. The free
/// clock has none: all its steps, up to an observer's next look, are one command.
class run_loop {
public:
  run_loop(deployment& net, network_editor& editor, pause_points& pauses, observer_set& observers);

  /// Returns how many steps it ran. With `from`, it takes the call up at that place.
  std::uint64_t repeat(const plan& step, std::uint64_t steps, const bookmark* from = nullptr);
  void micro_step(plan step);
  void pause_between_repeats();
  void update_mirror(projection_id mirror);
  /// Makes the host's own edits.
  void apply(const std::vector<edit::any>& edits);
  void announce(std::string activity, std::uint64_t steps);
  /// Counts steps towards the announced activity.
  void note_progress(std::uint64_t steps) { activity_steps_done_ += steps; }

  std::uint64_t last_updates() const { return now_.updates; }
  std::uint64_t lead_max() const { return leads_.lead_max(); }
  void set_lead_max(std::uint64_t lead) {
    leads_ = {};
    leads_.note(lead);
  }
  bool has_run_free() const { return has_run_free_; }

private:
  struct epoch {
    std::uint64_t steps;
    std::uint64_t ticks_complete;  ///< When it was granted.
  };

  /// What lasts through one `repeat`.
  struct call_state {
    const plan* step = nullptr;
    std::uint64_t steps = 0;
    std::uint64_t first_step = 0;
    accounting_level counts = accounting_level::nothing;
    std::shared_ptr<const program> script;
    // Where the script began. An edit starts a new one.
    std::uint64_t script_step = 0;
    std::uint64_t script_tick = 0;
    std::deque<epoch> epochs;
    std::uint64_t granted = 0;
    std::uint64_t done = 0;
    std::uint64_t updates = 0;
    std::uint64_t epoch_steps = 1;
    std::optional<std::uint64_t> stuck_step;
    std::optional<divergence> diverged;
    bool has_ended = false;  ///< By the plan's `until`.

    bool is_over() const { return has_ended || stuck_step || diverged; }
    bool is_counted() const { return counts == accounting_level::traffic_and_updates; }
  };

  void begin(const plan& step, std::uint64_t steps);
  void compile_script();
  void require_no_callback() const;
  /// Carries out a command that takes one tick.
  void run_one_tick(host_command::any given, bool is_traffic);
  /// Runs the steps, with a pause wherever the run may be saved.
  void run_between_pauses();
  /// Returns false if no step may follow.
  bool pause();
  /// After a suspension, in which other calls may have run the net.
  void take_up(call_state call, const bookmark& here);
  /// Runs until `end` of the steps are done, or the plan ends, or it is asked to stop.
  void run_in_epochs(std::uint64_t end);
  /// Makes the edits that were asked for, and asks whether the plan has ended.
  void end_lockstep();
  void run_free();
  /// Returns false if it was asked to stop.
  bool run_free_for(std::uint64_t steps);
  /// How many of the steps that are left may run before an observer is to look.
  std::uint64_t steps_to_look() const;
  void let_observers_look();
  void grant(std::uint64_t steps);
  void await_epoch();
  void take_step(const step_record& record);
  void count_steps(std::uint64_t steps);
  /// Hands events to the observers, up to a tick before which none is yet to come.
  void take_events(reply& source, std::uint64_t ticks_complete);
  void flush_events();
  void grant_requests();
  std::uint64_t epoch_steps_max() const;
  bool is_lockstep() const { return now_.step->until || now_.script->may_edit; }
  /// A PE that fails takes its events with it, so a traced run collects them after each step.
  bool goes_step_by_step() const {
    return is_lockstep() || net_->recording().fires || net_->recording().hops;
  }
  bool is_asked_to_stop() const { return net_->model().is_asked_to_stop(); }
  void stop_if_asked() const;
  [[noreturn]] void stop() const;
  /// Throws `run_error` if the last steps have left an output that is not finite.
  void report_divergence() const;
  [[noreturn]] void report_deadlock(std::uint64_t step);

  deployment* net_;
  network_editor* editor_;
  pause_points* pauses_;
  observer_set* observers_;
  lead_meter leads_;
  std::vector<edit_request> requests_;
  /// Units that are ahead may sit out this many steps, in which silence proves no deadlock.
  std::uint64_t silence_allowed_ = 0;
  bool has_run_free_ = false;
  bool is_repeating_ = false;
  std::string activity_ = "running";
  bool activity_is_aside_ = false;
  std::uint64_t activity_steps_done_ = 0;
  std::uint64_t activity_steps_ = 0;
  call_state now_;
};

}  // namespace ganglion
