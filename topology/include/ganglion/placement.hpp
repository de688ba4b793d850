#pragma once

#include <bit>
#include <span>

#include <ganglion/topology.hpp>

namespace ganglion {

enum class placement_rule {
  block,   ///< Each layer is cut into equal runs.
  cyclic,  ///< Each layer is dealt out in turn.
  random,  ///< Each layer is shuffled, and then dealt out.
  /// Units that are connected stay together. See `place_by_min_cut`. Layers in which every unit
  /// reads all or nothing of another gain nothing by that, and are placed as by `block`.
  min_cut,
  /// Each layer is cut into runs of its `virtual_ratio`, which fill the first PEs.
  virtual_processors,
};

/// The least power of two that lets so many PEs hold so many units.
inline std::size_t virtual_ratio(std::size_t units, std::size_t pes) {
  return std::bit_ceil((units + pes - 1) / pes);
}

/// The owner of a member that has been removed.
constexpr node_id nowhere{UINT32_MAX};

/// Puts each member of each layer on exactly one PE. Members are numbered within their layer.
class placement {
public:
  /// `owners` holds, for each layer, the PE of each member. Throws `input_error` for a node that is
  /// no working PE of `machine`.
  placement(const topology& machine, std::vector<std::vector<node_id>> owners);

  /// Shares differ by at most one, and a small layer takes the first working PEs. It knows no
  /// connections, so `min_cut` is `block`.
  static placement by_rule(const topology& machine, std::span<const std::size_t> layer_sizes,
                           placement_rule rule, std::uint64_t seed);

  std::size_t pe_count() const { return pe_count_; }
  std::size_t layer_count() const { return layers_.size(); }
  std::size_t layer_size(std::size_t layer) const { return layers_[layer].owners.size(); }
  node_id owner(std::size_t layer, std::size_t member) const {
    return layers_[layer].owners[member];
  }
  /// The members on `node`, rising. Empty for a controller.
  std::span<const std::uint32_t> share(std::size_t layer, node_id node) const;
  /// The PEs whose share is not empty, rising.
  std::span<const node_id> holders(std::size_t layer) const { return layers_[layer].holders; }

private:
  struct placed_layer {
    std::vector<node_id> owners;
    std::vector<std::uint32_t> members_by_owner;
    std::vector<std::uint32_t> share_starts;
    std::vector<node_id> holders;
  };

  std::size_t pe_count_;
  std::vector<placed_layer> layers_;
};

}  // namespace ganglion
