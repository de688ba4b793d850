#pragma once

#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/simulation.hpp>

namespace ganglion::frontend {

/// Prints a running net, a layer or a unit. In a batch it shows the first lane.
class net_text {
public:
  /// Both must outlive it.
  net_text(simulation& net, const registry& types) : net_(&net), types_(&types) {}

  void show_net() const;
  void show_layer(layer_id id) const;
  void show_unit(unit_ref unit) const;

  unit_instance type_of(layer_id id) const;
  /// A field's or a site's value for each member, with NaN for one that is removed.
  std::vector<float> values_of(layer_id id, const std::string& field, std::size_t lane = 0) const;

private:
  std::string name_of(channel_id id) const;
  std::string describe_field(unit_ref unit, const field_definition& field) const;
  void show_connections(projection_id id, std::uint32_t member) const;

  simulation* net_;
  const registry* types_;
};

}  // namespace ganglion::frontend
