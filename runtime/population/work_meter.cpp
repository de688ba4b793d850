#include "population/work_meter.hpp"

namespace ganglion {

work_meter::work_meter(const partitioned_model& model, layer_id layer,
                       std::span<const std::uint32_t> members) {
  const layer_schema& owner = model.schema().at(layer);
  const auto& inputs = owner.definition().inputs;
  std::vector<connection> row;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const auto branches =
        std::ranges::count_if(inputs, [&](const auto& other) { return other->parent == input; });
    auto& totals = running_totals_.emplace_back(1, 0);
    for (const std::uint32_t member : members) {
      totals.push_back(totals.back() + branches);
      for (const projection_id id : owner.projections_by_input[input]) {
        model.wiring(id).connections_of(member, row);
        totals.back() += row.size();
      }
    }
  }
}

std::uint64_t work_meter::connections(std::size_t input, const selection& units) const {
  std::uint64_t count = 0;
  for (const index_range run : units.runs()) {
    count += running_totals_[input][run.end] - running_totals_[input][run.first];
  }
  return count;
}

std::uint64_t work_meter::connections_read(const turn_program& turn, const selection& units) const {
  std::uint64_t count = 0;
  for (const auto& use : turn.sites) {
    count += use.is_read ? connections(use.input, units) : 0;
  }
  return count;
}

std::uint64_t work_meter::connections_commanded(const process_definition& process,
                                                const selection& units) const {
  std::uint64_t count = 0;
  for (const command_definition& order : process.commands) {
    count += connections(order.site, units);
  }
  return count;
}

}  // namespace ganglion
