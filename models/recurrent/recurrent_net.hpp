#pragma once

#include <ganglion/dataset.hpp>
#include <ganglion/host.hpp>

#include "recurrent/slab_layout.hpp"

namespace ganglion {

/// When a relaxation ends.
struct settling_rule {
  explicit settling_rule(parameters& keys);

  float tolerance;
  std::size_t steps_between_checks;
  std::size_t steps_max;
};

/// The layers of a slab layout, and the plans that relax and train them. Each row of a batch has a
/// lane, and all relax together.
class recurrent_net {
public:
  /// `layout` must outlive it. `unit_keys` are those of `recurrent_rule`.
  recurrent_net(const slab_layout& layout, const setting& unit_keys, settling_rule settling,
                timing pace, std::size_t lanes);

  const network& description() const { return net_; }

  // Each of these returns whether it settled, and throws `run_error` if it is no longer finite.

  /// Relaxes the activity for the inputs in `rows`. A master net holds its visible units to them.
  bool relax_activity(host& net, const matrix& rows, bool as_master);
  /// Compares the outputs with the targets in `rows`, and relaxes the error.
  bool relax_error(host& net, const matrix& rows);
  void update_weights(host& net) const;
  void remember(memo& notes) { notes("relaxation_steps", relaxation_steps_); }
  void forget_relaxation() { relaxation_steps_ = 0; }

  /// A field of the output slab, with a row for each lane.
  matrix read_outputs(host& net, std::string_view field) const;
  /// A row of source, target and weight for each connection, with units numbered through the slabs.
  matrix read_weights(host& net) const;

private:
  phase everyone(const std::string& process) const;
  bool relax(host& net, phase turns, const std::string& check);

  const slab_layout* layout_;
  settling_rule settling_;
  timing pace_;
  network net_;
  channel_id inputs_{};
  channel_id targets_{};
  std::size_t relaxation_steps_ = 0;  ///< Of the one under way, up to its last check.
  std::vector<projection_id> bundles_;
  std::vector<channel_id> unrest_;  ///< By slab.
};

}  // namespace ganglion
