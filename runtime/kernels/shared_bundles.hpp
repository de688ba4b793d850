#pragma once

// Bundles that keep nothing for each connection.

#include "kernels/bundles.hpp"

namespace ganglion {

/// As `make_bundle`, for a projection whose weights are shared.
std::unique_ptr<bundle> make_shared_bundle(const wiring& wires,
                                           std::span<const std::uint32_t> members,
                                           const latch_layout& slots, std::size_t fields,
                                           const kernel_set& kernels);

/// Joins each unit's site to another site of the same unit, whose values are its sources.
std::unique_ptr<bundle> make_branch_bundle(float weight, std::size_t units, std::size_t fields,
                                           const kernel_set& kernels);

}  // namespace ganglion
