#include <ganglion/detail/collectives.hpp>

#include <fmt/format.h>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

/// For its job, its copy and its event, which the model holds twice when it gives its total.
constexpr double bytes_per_packet_in_flight = 360;

void require_feasible(collective pattern, const topology& machine, std::size_t pes) {
  const double pairs = static_cast<double>(pes) * static_cast<double>(pes - 1);
  const std::string what =
      fmt::format("a {} among {}", collective_names.at(index_of(pattern)), counted(pes, "PE"));
  if (pairs > collective_hops_max || (pattern == collective::total_exchange &&
                                      pairs * machine.measure().mean_hops > collective_hops_max)) {
    throw input_error(fmt::format("{} takes more than {} hops; choose a smaller machine", what,
                                  with_commas(static_cast<std::uint64_t>(collective_hops_max))));
  }
  require_memory(pairs * bytes_per_packet_in_flight, what, "choose a smaller machine");
}

workload reduce_to_first(const topology& machine, const std::vector<node_id>& pes,
                         std::uint64_t bytes) {
  workload load;
  const tree ways = tree::reduction(machine, pes.front(), pes);
  for (const node_id node : machine.working_nodes()) {
    if (const auto parent = ways.parent(node)) {
      const job::send part{{node_range::only(*parent)}, bytes};
      const std::size_t children = ways.child_count(node);
      load.jobs.push_back(
          {node, children == 0 ? job::any(part) : job::combine{{{}, children}, part}});
    }
  }
  return load;
}

}  // namespace

std::vector<node_id> in_exchange_order(node_id sender, std::span<const node_id> receivers) {
  std::vector<node_id> order;
  std::ranges::rotate_copy(receivers, std::ranges::upper_bound(receivers, sender),
                           std::back_inserter(order));
  return order;
}

workload workload_of(collective pattern, const topology& machine, std::uint64_t bytes) {
  const std::vector<node_id> pes = machine.working_pes();
  const job::send to_all{ranges_of(pes), bytes};
  if (pattern == collective::broadcast) {
    return {.jobs = {{pes.front(), to_all}}};
  }
  if (pattern == collective::reduction) {
    return reduce_to_first(machine, pes, bytes);
  }
  require_feasible(pattern, machine, pes.size());
  workload load;
  for (const node_id sender : pes) {
    if (pattern == collective::multinode_broadcast) {
      load.jobs.push_back({sender, to_all});
      continue;
    }
    for (const node_id receiver : in_exchange_order(sender, pes)) {
      load.jobs.push_back({sender, job::send{{node_range::only(receiver)}, bytes}});
    }
  }
  return load;
}

}  // namespace ganglion
