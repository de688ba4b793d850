#pragma once

#include <ganglion/host.hpp>

namespace ganglion::nir {

/// Counts synaptic events: one for each value that is not 0, at each connection that reads it.
class event_counter {
public:
  /// `reads_late` is by projection.
  event_counter(host& net, const std::vector<bool>& reads_late);

  /// Since the last reset.
  std::uint64_t count(host& net) const;

private:
  struct fan_outs {
    std::vector<std::uint32_t> all;
    std::vector<std::uint32_t> late;  ///< They have yet to read the last step.
  };

  std::map<layer_id, fan_outs> layers_;
};

}  // namespace ganglion::nir
