#pragma once

#include <ganglion/detail/unit_definition.hpp>
#include <ganglion/registry.hpp>

#include "network/value_settings.hpp"

namespace ganglion {

/// What the tables of a spiking net must know of its run.
struct spiking_context {
  double dt;  ///< In ms.
  std::uint64_t seed;
  const registry* types;
};

/// The keys that a `[[layer]]` has only in a spiking net.
class neuron_keys {
public:
  neuron_keys(parameters& keys, const spiking_context& run);

  double dt() const { return run_.dt; }
  /// For a layer whose size and values are settled. Adds its background, reads its spikes, and
  /// refuses parameters that have no meaning.
  void finish(network& net, layer_id id) const;

private:
  void add_background(const setting& given, const unit_definition& type, layer& built) const;
  void require_meaning(const network& net, layer_id id, const unit_definition& type) const;

  parameters* keys_;
  spiking_context run_;
  const setting* background_;
};

/// The same for a `[[connect]]`.
class synapse_keys {
public:
  synapse_keys(parameters& keys, const spiking_context& run);

  /// Null if the table has none.
  const setting* delay() const { return delay_; }
  /// For a projection that has its weights and delays. Without `has_site` it chooses among
  /// `inputs`.
  void finish(projection& result, bool has_site, const std::vector<std::string>& inputs) const;

private:
  void check_delays(const value_source& delays) const;

  parameters* keys_;
  double dt_;
  const setting* delay_;
  plasticity rule_;
};

}  // namespace ganglion
