#include "partition/processes.hpp"

#include <fmt/format.h>

#include "partition/partitioned_model.hpp"

namespace ganglion {

void require_a_pe_for_each_process(const machine& hardware) {
  const std::size_t pes = hardware.nodes->working_pes().size();
  if (pes < hardware.process_count()) {
    throw input_error(
        fmt::format("{} processes need a PE each, but this {} has {}; use fewer, or a "
                    "larger machine",
                    hardware.process_count(), hardware.nodes->name(), counted(pes, "working PE")));
  }
}

std::size_t count_busy_pes(const partitioned_model& model, std::span<const node_id> pes) {
  std::size_t count = 0;
  for (std::size_t layer = 0; layer < model.schema().layer_count(); ++layer) {
    if (const auto holders = model.holders(id_at<layer_id>(layer)); !holders.empty()) {
      count =
          std::max<std::size_t>(count, std::ranges::upper_bound(pes, holders.back()) - pes.begin());
    }
  }
  return count;
}

std::vector<std::size_t> divide_nodes(const topology& machine, std::span<const node_id> pes,
                                      std::size_t busy, std::size_t parts) {
  std::vector<std::size_t> owners(machine.node_count());
  for (std::size_t rank = 0; rank < pes.size(); ++rank) {
    owners[index_of(pes[rank])] = rank * parts / std::max(busy, parts) % parts;
  }
  for (const node_id node : machine.working_nodes()) {
    if (!machine.is_pe(node)) {
      owners[index_of(node)] = owners[index_of(machine.neighbours(node).front())];
    }
  }
  return owners;
}

std::vector<std::size_t> assign_processes(const partitioned_model& model, std::size_t processes) {
  const std::vector<node_id> pes = model.nodes().working_pes();
  auto owners = divide_nodes(model.nodes(), pes, count_busy_pes(model, pes), processes);
  owners[index_of(model.nodes().host_node())] = 0;
  return owners;
}

}  // namespace ganglion
