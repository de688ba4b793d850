#pragma once

// The `[run]` table, for the two families of model.

#include <ganglion/control.hpp>
#include <ganglion/model.hpp>

namespace ganglion {

/// For a model whose schedule has a set length. Returns `steps`, if it is given.
std::optional<std::uint64_t> read_step_limit(model_setup& setup, std::string_view steps_help,
                                             std::string steps_fallback);
/// The same, where its phases must also keep in step.
std::optional<std::uint64_t> read_lockstep_run(model_setup& setup, std::string_view steps_help,
                                               std::string steps_fallback);

/// Every mode, starting with the default.
std::vector<mode> all_modes(mode first = mode::synchronous);

/// For a model whose units relax.
class relaxing_run {
public:
  struct defaults {
    timing_choices timings{all_modes(), true};
    std::int64_t steps = 100;
    until end = until::steps;
  };

  relaxing_run(model_setup& setup, const defaults& model);

  const ganglion::timing& timing() const { return timing_; }
  std::uint64_t steps() const { return steps_; }

  plan in_its_mode(plan step) const {
    step.timing = timing_;
    return step;
  }
  /// Runs `step` in the mode that was chosen.
  void run(host& net, plan step, std::string activity);
  void remember(memo& notes) { end_.remember(notes); }
  /// `state`, `max_lead` and, where they are known, `period` and `settled_after`. A fixpoint that
  /// was sought and not reached is a shortfall.
  void add_results(findings& found, const host& net) const;
  bool is_at_fixpoint(const host& net) const { return present(net).course == course::fixpoint; }

private:
  relaxation present(const host& net) const;

  ganglion::timing timing_;
  std::uint64_t steps_;
  until until_;
  relaxation end_;
  std::optional<std::uint64_t> steps_at_end_;
};

}  // namespace ganglion
