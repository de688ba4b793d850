#pragma once

#include <ganglion/host.hpp>

#include "nil/net/netlist.hpp"

namespace ganglion::nil {

/// The host's way to the nodes' memories and outputs. It keeps copies between two steps, and
/// gathers edits, so that many commands cost one exchange with the net.
class node_states {
public:
  /// `nodes` must outlive it.
  explicit node_states(const netlist& nodes) : nodes_(&nodes), layers_(nodes.layer_count()) {}

  /// Until then all memories are zeros.
  void attach_to(host& net) { net_ = &net; }
  bool is_attached() const { return net_ != nullptr; }
  host& net() const { return *net_; }

  /// It lasts until a node is added or the net runs.
  node_memory to_read(std::uint32_t node);
  node_memory to_change(std::uint32_t node);
  /// What a node last sent from an output's cell.
  datum sent_from(port writer);
  void request(edit::any change) { edits_.push_back(std::move(change)); }

  /// Gives the net the edits and changes so far.
  void flush();
  /// Drops the copies, and whatever was not flushed.
  void forget();

private:
  struct layer_copy {
    std::optional<std::vector<double>> memory;  ///< A row for each member, removed or not.
    bool is_changed = false;
    std::map<std::uint32_t, field_values> outputs;  ///< By cell.
  };

  std::vector<double> fetch(layer_id layer, std::size_t row_length) const;

  const netlist* nodes_;
  host* net_ = nullptr;
  std::vector<layer_copy> layers_;
  bool has_copies_ = false;
  std::vector<edit::any> edits_;
};

}  // namespace ganglion::nil
