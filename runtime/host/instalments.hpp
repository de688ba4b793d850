#pragma once

#include "host/conductor.hpp"

namespace ganglion {

/// Moves the fields of connections between the host and its workers, some units at a time. An order
/// reaches every node, and reports merge on their way, so a whole field at once would make each
/// process hold all of it.
class instalments {
public:
  instalments(const blueprint& plans, conductor& nodes) : plans_(&plans), nodes_(&nodes) {}

  field_values gather(field_address field) const;
  void assign(field_address field, const field_values& values) const;
  /// Gives the workers the first weights that their charters left out.
  void send_withheld_weights() const;

private:
  double mean_fan_in(const field_address& field) const;
  std::vector<index_range> cut_members(const field_address& field) const;
  void assign_part(const field_address& field, field_values part) const;
  void send_first_weights(projection_id id) const;

  const blueprint* plans_;
  conductor* nodes_;
};

}  // namespace ganglion
