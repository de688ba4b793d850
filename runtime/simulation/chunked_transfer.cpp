#include "simulation/chunked_transfer.hpp"

#include "population/fields.hpp"

namespace ganglion {

namespace {

constexpr double chunk_connections = 1 << 19U;

}  // namespace

double chunked_transfer::mean_fan_in(const field_address& field) const {
  double count = 0;
  for (const projection_id id :
       model_->schema().at(field.layer).projections_by_input[field.index]) {
    count += model_->schema().at(id).shares_with ? 0 : model_->wiring(id).mean_fan_in();
  }
  return count;
}

std::vector<index_range> chunked_transfer::cut_members(const field_address& field) const {
  const std::size_t size = model_->net().at(field.layer).size;
  auto length = static_cast<std::size_t>(chunk_connections / (mean_fan_in(field) + 1)) + 1;
  if (model_->schema().is_spiking()) {
    // A PE passes over all its synapses for each chunk, so one is as large as a process's share.
    length = std::max(length, (size + processes_ - 1) / processes_);
  }
  std::vector<index_range> runs;
  for (std::size_t first = 0; first < size; first += length) {
    runs.push_back({first, std::min(first + length, size)});
  }
  return runs;
}

field_values chunked_transfer::gather_part(field_address field, index_range members,
                                           element_type element) const {
  field.members = members;
  auto pieces = nodes_->carry_out(host_command::ask{query::gather{field}}).units.pieces;
  for (field_piece& piece : pieces) {
    for (std::uint32_t& member : piece.members) {
      member -= static_cast<std::uint32_t>(members.first);
    }
  }
  return assemble(pieces, element, members.end - members.first);
}

void chunked_transfer::gather(field_address field, filed_field& into) const {
  for (const index_range members : cut_members(field)) {
    into.append(gather_part(field, members, into.element()));
  }
}

void chunked_transfer::assign(field_address field, const filed_field& values) const {
  for (const index_range members : cut_members(field)) {
    field.members = members;
    assign_part(field, values.read(members));
  }
}

field_values chunked_transfer::gather(field_address field) const {
  field_values whole{element_of<float>()};
  whole.bytes.reserve(static_cast<std::size_t>(mean_fan_in(field) + 1) *
                      model_->net().at(field.layer).size * sizeof(float));
  for (const index_range members : cut_members(field)) {
    const field_values part = gather_part(field, members, whole.element);
    append_rows(whole.row_starts, part.row_starts);
    whole.bytes.insert(whole.bytes.end(), part.bytes.begin(), part.bytes.end());
  }
  return whole;
}

void chunked_transfer::assign_part(const field_address& field, field_values part) const {
  nodes_->carry_out(host_command::ask{
      query::assign{field, std::make_shared<const field_values>(std::move(part))}});
}

void chunked_transfer::assign(field_address field, const field_values& values) const {
  for (const index_range members : cut_members(field)) {
    field.members = members;
    const std::size_t before = values.row_starts[members.first];
    field_values part{values.element, starts_of(values.row_starts, members)};
    const auto bytes = std::span(values.bytes)
                           .subspan(before * sizeof(float), part.row_starts.back() * sizeof(float));
    part.bytes.assign(bytes.begin(), bytes.end());
    assign_part(field, std::move(part));
  }
}

void chunked_transfer::send_first_weights(projection_id id) const {
  const wiring& wires = model_->wiring(id);
  field_address field = weights_of(model_->schema(), id);
  std::vector<connection> row;
  for (const index_range members : cut_members(field)) {
    field.members = members;
    field_values part{element_of<float>()};
    std::vector<float> weights;
    for (auto member = static_cast<std::uint32_t>(members.first); member < members.end; ++member) {
      wires.connections_of(member, row);
      for (const connection& one : row) {
        weights.push_back(wires.weight(member, one));
      }
      part.row_starts.push_back(weights.size());
    }
    const auto bytes = std::as_bytes(std::span(weights));
    part.bytes.assign(bytes.begin(), bytes.end());
    assign_part(field, std::move(part));
  }
}

void chunked_transfer::send_withheld_weights() const {
  for (std::size_t index = 0; index < model_->net().projections().size(); ++index) {
    if (withholds_weights(*model_, id_at<projection_id>(index))) {
      send_first_weights(id_at<projection_id>(index));
    }
  }
}

}  // namespace ganglion
