#pragma once

#include <ganglion/detail/selection.hpp>

#include "network/program.hpp"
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
  work_meter(const model_context& model, layer_id layer, std::span<const std::uint32_t> members);

  /// Follows the last edits.
  void rewire();

  std::uint64_t connections_read(const process_definition& process, const selection& units) const;
  std::uint64_t connections_commanded(const process_definition& process,
                                      const selection& units) const;

private:
  std::uint64_t connections(std::size_t input, const selection& units) const;

  /// Adds to each unit's count, which is one place after its own, or takes from it.
  void count(const wiring& wires, std::span<const std::uint32_t> members, std::int64_t sign,
             std::vector<std::uint64_t>& fan_ins) const;

  const model_context* model_;
  layer_id layer_;
  std::span<const std::uint32_t> members_;
  /// By input and unit: the connections of all the units before it.
  std::vector<std::vector<std::uint64_t>> running_totals_;
};

}  // namespace ganglion
