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
};

/// Builds the connections into `members`, with their initial weights and `fields` fields in all.
/// All the arguments must outlive the bundle.
std::unique_ptr<bundle> make_bundle(const wiring& wires, std::span<const std::uint32_t> members,
                                    const latch_layout& slots, std::size_t fields,
                                    const kernel_set& kernels);

}  // namespace ganglion
