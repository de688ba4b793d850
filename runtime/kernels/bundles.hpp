#pragma once

#include <ganglion/site.hpp>

#include "network/wiring.hpp"

namespace ganglion {

/// Where the values of a channel lie in a PE's latch.
struct latch_layout {
  std::size_t count = 0;
  std::vector<std::uint32_t> sources;  ///< Rising. Empty if each source is its own slot.

  std::uint32_t slot_of(std::uint32_t source) const {
    return sources.empty() ? source
                           : static_cast<std::uint32_t>(std::ranges::lower_bound(sources, source) -
                                                        sources.begin());
  }
  std::uint32_t source_of(std::uint32_t slot) const {
    return sources.empty() ? slot : sources[slot];
  }
  bool operator==(const latch_layout&) const = default;
};

/// A PE's, by channel.
using latch_layouts = std::vector<std::shared_ptr<const latch_layout>>;

struct bundle_setup {
  wiring::pointer wires;
  std::span<const std::uint32_t> members;  ///< They must outlive the bundle.
  std::shared_ptr<const latch_layout> slots;
  std::size_t fields;  ///< For each connection, with its weight.
  const kernel_set* kernels;
  /// Whether the site keeps no `connection_row` while it calls `accumulate`.
  bool may_move_rows = false;
};

/// Builds the connections into the members, with their initial weights, in the store that suits.
std::unique_ptr<bundle> make_bundle(const bundle_setup& setup);

// The stores.
/// Every unit reads every slot.
std::unique_ptr<bundle> make_dense_bundle(const bundle_setup& setup);
std::unique_ptr<bundle> make_narrow_bundle(const bundle_setup& setup);
std::unique_ptr<bundle> make_sparse_bundle(const bundle_setup& setup);
/// It keeps nothing for each connection.
std::unique_ptr<bundle> make_shared_bundle(const bundle_setup& setup);
/// Joins each unit's site to another site of the same unit, whose values are its sources.
std::unique_ptr<bundle> make_branch_bundle(float weight, std::size_t units, std::size_t fields,
                                           const kernel_set& kernels);

}  // namespace ganglion
