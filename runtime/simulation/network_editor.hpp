#pragma once

#include "simulation/deployment.hpp"

namespace ganglion {

/// Makes edits to a running net, whose actors go on. A changed connection is patched into its
/// store. A layer that gains or loses a unit is placed and built anew, and its state is moved
/// across. So an edited net is as fast as any, and has the same bits on every machine.
class network_editor {
public:
  /// Grants what the units asked for at their creation.
  explicit network_editor(deployment& net);

  /// Also makes the edits that hooks then ask for. Throws `input_error` before any change if one of
  /// `edits` is wrong.
  void apply(const std::vector<edit::any>& edits);
  /// The same for units' requests, where a wrong one is a `run_error`.
  void grant(std::vector<edit_request> requests);

  /// Every edit so far.
  const std::vector<edit::any>& log() const { return log_; }
  /// Builds the net as it was after `edits`, and runs no hook.
  void rewind_to(const std::vector<edit::any>& edits);

private:
  /// Returns what the hooks asked for.
  std::vector<edit_request> apply_round(const std::vector<edit::any>& edits);

  deployment* net_;
  std::vector<edit::any> log_;
};

}  // namespace ganglion
