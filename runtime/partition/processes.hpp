#pragma once

#include <ganglion/machine.hpp>

// Which process and thread each node runs on. Process 0 is the host's.

namespace ganglion {

class partitioned_model;

/// Throws `input_error` if there are more processes than working PEs.
void require_a_pe_for_each_process(const machine& hardware);

/// How many of `pes`, which rise, it takes to reach the last one that has units.
std::size_t count_busy_pes(const partitioned_model& model, std::span<const node_id> pes);

/// Deals the first `busy` of `pes` out in equal runs, so that neighbours stay together, and then
/// the rest likewise. A controller joins the first node below it. Returns each node's part, or 0.
std::vector<std::size_t> divide_nodes(const topology& machine, std::span<const node_id> pes,
                                      std::size_t busy, std::size_t parts);

/// By node. Every process works out the same.
std::vector<std::size_t> assign_processes(const partitioned_model& model, std::size_t processes);

}  // namespace ganglion
