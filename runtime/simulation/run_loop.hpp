#pragma once

#include "simulation/clock_driver.hpp"
#include "simulation/network_editor.hpp"
#include "simulation/pause_points.hpp"

namespace ganglion {

/// Has a `clock_driver` run a plan, and does what is due between its steps: the observers' looks,
/// pauses, the units' edits, and the plan's own question whether to end.
class run_loop {
public:
  run_loop(step_ledger& ledger, network_editor& editor, pause_points& pauses);

  /// Returns how many steps it ran. With `from`, it takes the call up at that place.
  std::uint64_t repeat(const plan& step, std::uint64_t steps, const bookmark* from = nullptr);
  void micro_step(plan step);
  void pause_between_repeats();
  void update_mirror(projection_id mirror);
  /// Makes the host's own edits.
  void apply(const std::vector<edit::any>& edits);

  bool has_run_free() const { return has_run_free_; }

private:
  void begin(const plan& step, std::uint64_t steps);
  timing timing_in_force() const;
  void compile_script();
  void require_no_callback() const;
  /// Carries out a command that takes one tick.
  void run_one_tick(host_command::any given, bool is_traffic);
  /// Runs the steps, with a pause wherever the run may be saved.
  void run_between_pauses(clock_driver& driver);
  void run_until(clock_driver& driver, std::uint64_t end);
  bookmark present_place() const;
  /// Returns false if no step may follow.
  bool pause();
  /// After a suspension, in which other calls may have run the net.
  void take_up(repeat_call call, const bookmark& here);
  /// Makes the edits that were asked for, and asks whether the plan has ended.
  void end_step();
  void let_observers_look();
  void grant_requests();

  bool is_asked_to_stop() const { return net_->model().is_asked_to_stop(); }
  void stop_if_asked() const;
  [[noreturn]] void stop() const;
  /// Throws `run_error` if the last steps have left an output that is not finite.
  void report_divergence() const;
  [[noreturn]] void report_deadlock(std::uint64_t step);

  step_ledger* ledger_;
  deployment* net_;
  observer_set* observers_;
  repeat_call* now_;
  network_editor* editor_;
  pause_points* pauses_;
  bool has_run_free_ = false;
  bool is_repeating_ = false;
};

}  // namespace ganglion
