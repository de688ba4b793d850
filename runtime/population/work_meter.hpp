#pragma once

#include <ganglion/detail/selection.hpp>

#include "kernels/bundles.hpp"
#include "network/program.hpp"
#include "population/latch.hpp"
#include "population/model_context.hpp"

namespace ganglion {

/// Of the processes that ran: a multiply-add for each connection and lane of each site that they
/// read or commanded, and an update for each unit and lane.
struct work_done {
  std::uint64_t reading = 0;
  std::uint64_t obeying = 0;
  std::uint64_t updates = 0;

  void operator+=(const work_done& other) {
    reading += other.reading;
    obeying += other.obeying;
    updates += other.updates;
  }
};

/// Counts the connections that a block's turns pass over. It goes by the net's description, so the
/// grain, the padding and the kernels' shortcuts do not show.
class work_meter {
public:
  work_meter(const model_context& model, layer_id layer, std::span<const std::uint32_t> members,
             const latch_layouts& slots);

  /// Follows the last edits.
  void rewire();

  /// In all lanes. One from an `event_output` counts only if that is not 0.
  std::uint64_t connections_read(const process_definition& process, const selection& units,
                                 const latch_set& latches, std::size_t lanes);
  std::uint64_t connections_commanded(const process_definition& process,
                                      const selection& units) const;

private:
  /// Those of a projection from an `event_output` that carry nothing.
  std::uint64_t idle_connections(projection_id id, const selection& units, source_values x,
                                 std::size_t lanes);
  std::uint64_t connections(std::size_t input, const selection& units) const;

  /// Adds to each unit's count, which is one place after its own, or takes from it.
  void count(const wiring& wires, std::span<const std::uint32_t> members, std::int64_t sign,
             std::vector<std::uint64_t>& fan_ins) const;

  const model_context* model_;
  layer_id layer_;
  std::span<const std::uint32_t> members_;
  const latch_layouts* slots_;
  /// For such projections, when they are first needed: the slots that all the units read, and how
  /// often.
  std::map<projection_id, std::vector<std::pair<std::uint32_t, std::uint32_t>>> fan_outs_;
  /// By input and unit: the connections of all the units before it.
  std::vector<std::vector<std::uint64_t>> running_totals_;
};

}  // namespace ganglion
