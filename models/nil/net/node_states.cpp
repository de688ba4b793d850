#include "nil/net/node_states.hpp"

#include <numeric>

namespace ganglion::nil {

std::vector<double> node_states::fetch(layer_id layer, std::size_t row_length) const {
  if (net_ == nullptr) {
    return {};
  }
  const field_values rows = net_->gather(layer, "memory");
  std::vector<double> cells((rows.row_starts.size() - 1) * row_length);
  for (std::size_t member = 0; member + 1 < rows.row_starts.size(); ++member) {
    if (rows.row_starts[member + 1] > rows.row_starts[member]) {
      std::memcpy(&cells[member * row_length],
                  &rows.bytes[rows.row_starts[member] * rows.element.size], rows.element.size);
    }
  }
  return cells;
}

node_memory node_states::to_read(std::uint32_t node) {
  const nil::node& wanted = nodes_->nodes()[node];
  const std::size_t length = node_memory::size_for(*wanted.type);
  auto& memory = layers_[index_of(wanted.unit.layer)].memory;
  if (!memory) {
    memory = fetch(wanted.unit.layer, length);
    has_copies_ = true;
  }
  memory->resize(nodes_->member_count(wanted.unit.layer) * length);
  return {*wanted.type, std::span(*memory).subspan(wanted.unit.member * length, length)};
}

node_memory node_states::to_change(std::uint32_t node) {
  layers_[index_of(nodes_->nodes()[node].unit.layer)].is_changed = true;
  return to_read(node);
}

datum node_states::sent_from(port writer) {
  const node& sender = nodes_->nodes()[writer.node];
  const auto [entry, is_new] =
      layers_[index_of(sender.unit.layer)].outputs.try_emplace(writer.cell);
  field_values& sent = entry->second;
  if (is_new) {
    sent = net_->gather(sender.unit.layer, sender.type->name_of(writer.cell));
    has_copies_ = true;
  }
  const bool is_built = sender.unit.member + 1 < sent.row_starts.size();
  return is_built ? sent.as<datum>()[sent.row_starts[sender.unit.member]] : datum();
}

void node_states::flush() {
  if (!edits_.empty()) {
    net_->edit(std::exchange(edits_, {}));
  }
  for (std::size_t index = 0; has_copies_ && index < layers_.size(); ++index) {
    if (layer_copy& copy = layers_[index]; std::exchange(copy.is_changed, false)) {
      const auto layer = id_at<layer_id>(index);
      const auto bytes = std::as_bytes(std::span(*copy.memory));
      field_values rows{cells_field::element_for(node_memory::size_for(nodes_->type_of(layer))),
                        std::vector<std::size_t>(nodes_->member_count(layer) + 1),
                        {bytes.begin(), bytes.end()}};
      std::iota(rows.row_starts.begin(), rows.row_starts.end(), 0);
      net_->assign(layer, "memory", std::move(rows));
    }
  }
}

void node_states::forget() {
  if (std::exchange(has_copies_, false)) {
    layers_.assign(layers_.size(), {});
  }
  edits_.clear();
}

}  // namespace ganglion::nil
