#pragma once

// For those who write a topology.

#include <ganglion/topology.hpp>

namespace ganglion {

/// A machine that is known by its links alone, and finds its routes by search. Nodes from `pes` on
/// are controllers. Loops and repeats among `links` are dropped. Throws `input_error` for a machine
/// that is in parts, or of more than `pes_max` PEs.
std::unique_ptr<topology> make_linked(
    std::string name, std::size_t pes,
    const std::vector<std::pair<std::size_t, std::size_t>>& links);

/// Throws `input_error` unless `machine` keeps the contracts of `topology`. It tries every route.
void require_sound(const topology& machine);

}  // namespace ganglion
