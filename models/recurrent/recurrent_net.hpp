#pragma once

#include "recurrent/scheme.hpp"

namespace ganglion {

/// When a relaxation ends.
struct settling_rule {
  explicit settling_rule(parameters& keys);

  float tolerance;
  std::size_t steps_between_checks;
  std::size_t steps_max;
};

/// The plans that relax and train a scheme's net. All the rows of a batch relax together.
class recurrent_net {
public:
  /// `layout` must outlive it.
  recurrent_net(const slab_layout& layout, std::unique_ptr<recurrent_scheme> scheme,
                settling_rule settling, timing pace)
      : layout_(&layout), scheme_(std::move(scheme)), settling_(settling), pace_(pace) {}

  const recurrent_scheme& scheme() const { return *scheme_; }

  // Each of these returns whether it settled, and throws `run_error` if it is no longer finite.

  /// Relaxes the activity for the inputs in `rows`. A master net holds its visible units to them.
  bool relax_activity(host& net, const matrix& rows, bool as_master);
  /// Compares the outputs with the targets in `rows`, and relaxes the error.
  bool relax_error(host& net, const matrix& rows);
  void update_weights(host& net) const;
  void remember(memo& notes) { notes("relaxation_steps", relaxation_steps_); }
  void forget_relaxation() { relaxation_steps_ = 0; }

private:
  void do_once(host& net, recurrent_pass pass, std::vector<feeder> feeders = {}) const;
  bool relax(host& net, recurrent_pass update, recurrent_pass check);

  const slab_layout* layout_;
  std::unique_ptr<recurrent_scheme> scheme_;
  settling_rule settling_;
  timing pace_;
  std::size_t relaxation_steps_ = 0;  ///< Of the one under way, up to its last check.
};

}  // namespace ganglion
