#pragma once

#include "simulation/step_ledger.hpp"

namespace ganglion {

/// The host's side of a clock: how it lets the PEs take the steps of one `repeat`. A new clock
/// derives from this and from `synchroniser`, and joins `make_clock_driver`.
class clock_driver {
public:
  virtual ~clock_driver() = default;

  /// Runs until `end` of the call's steps are done, or the ledger says not to go on, and enters
  /// them there. The PEs then take the host's commands.
  virtual void advance(std::uint64_t end) = 0;
  /// After the call's last step, or the one that ended it.
  virtual void finish() {}
};

// `ledger` must outlive the driver.
std::unique_ptr<clock_driver> make_epoch_driver(step_ledger& ledger);
std::unique_ptr<clock_driver> make_free_driver(step_ledger& ledger);
std::unique_ptr<clock_driver> make_simulated_driver(step_ledger& ledger);

inline std::unique_ptr<clock_driver> make_clock_driver(step_ledger& ledger, const timing& pace) {
  if (pace.is_simulated()) {
    return make_simulated_driver(ledger);
  }
  return pace.runs_free() ? make_free_driver(ledger) : make_epoch_driver(ledger);
}

}  // namespace ganglion
