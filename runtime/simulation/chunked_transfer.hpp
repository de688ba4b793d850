#pragma once

#include "simulation/command_channel.hpp"
#include "simulation/filed_field.hpp"

namespace ganglion {

/// Moves the fields of connections between the host and its workers, some units at a time. A
/// command reaches every node, and replies merge on their way, so a whole field at once would make
/// each process hold all of it.
class chunked_transfer {
public:
  chunked_transfer(const partitioned_model& model, command_channel& nodes,
                   std::size_t processes = 1)
      : model_(&model), nodes_(&nodes), processes_(processes) {}

  field_values gather(field_address field) const;
  void assign(field_address field, const field_values& values) const;
  /// Whether it takes more than one chunk.
  bool is_large(const field_address& field) const { return cut_members(field).size() > 1; }
  // With these the host holds only a chunk, too.
  void gather(field_address field, filed_field& into) const;
  void assign(field_address field, const filed_field& values) const;
  /// Gives the workers the first weights that their configs left out.
  void send_withheld_weights() const;

private:
  double mean_fan_in(const field_address& field) const;
  std::vector<index_range> cut_members(const field_address& field) const;
  field_values gather_part(field_address field, index_range members, element_type element) const;
  void assign_part(const field_address& field, field_values part) const;
  void send_first_weights(projection_id id) const;

  const partitioned_model* model_;
  command_channel* nodes_;
  std::size_t processes_;
};

}  // namespace ganglion
