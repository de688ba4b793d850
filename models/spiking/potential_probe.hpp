#pragma once

#include <ganglion/findings.hpp>
#include <ganglion/host.hpp>

#include "network/built_net.hpp"

namespace ganglion {

/// The key `potentials`: some neurons whose v the report draws.
class potential_probe {
public:
  explicit potential_probe(parameters& keys);

  /// For a run of so many steps.
  void choose(const built_net& built, const registry& types, std::uint64_t steps);
  bool is_wanted() const { return !neurons_.empty(); }
  /// Call it after each step.
  void look(host& net);
  void remember(memo& notes) {
    notes("potentials", samples_);
    notes("potentials.every", every_);
  }
  titled_figure draw(const network& net) const;

private:
  const setting* given_;
  std::vector<unit_ref> neurons_;
  std::uint64_t every_ = 1;
  std::vector<float> samples_;  ///< Neuron after neuron, for each step that `every_` divides.
};

}  // namespace ganglion
