#pragma once

#include "kernels/bundles.hpp"
#include "partition/partitioned_model.hpp"

namespace ganglion {

/// Finds which of a channel's values the units of one PE read. A PE that reads most of them takes
/// all, and so shares one multicast with the others. Slot routing has no multicast, and no path
/// from a unit that is not read.
class source_census {
public:
  source_census(const partitioned_model& model, channel_id channel, node_id pe)
      : model_(&model), channel_(channel), pe_(pe) {}

  latch_layout survey() const;
  /// The same after edits that have changed only some rows, without a pass over the others.
  latch_layout follow_edits(const latch_layout& before);

private:
  std::size_t width() const { return model_->schema().at(channel_).width; }
  bool takes_all(std::size_t sources_read) const;
  /// Calls `visit(row)` for each of the PE's rows, until that returns false.
  template <class Visit>
  void for_each_row(Visit visit) const;
  /// Returns whether any of its targets is on this PE.
  bool count(projection_id id, const rewiring& change);

  const partitioned_model* model_;
  channel_id channel_;
  node_id pe_;
  std::vector<std::uint32_t> uses_;  ///< By source. Empty until an edit needs them.
};

}  // namespace ganglion
