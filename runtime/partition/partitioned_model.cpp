#include "partition/partitioned_model.hpp"

#include <set>

#include "partition/placing.hpp"

namespace ganglion {

namespace {

/// Nothing that grows with the units is made before this.
network measured(network net, const machine& hardware, const registry& types) {
  measure(net, hardware, types);
  require_pinned_nodes(net, hardware);
  return net;
}

std::vector<wiring> wire_all(const schema& net, std::uint64_t seed, bool has_slots) {
  std::vector<wiring> wirings;
  wirings.reserve(net.net().projections().size());  // Mirrors point to earlier ones.
  for (std::size_t index = 0; index < net.net().projections().size(); ++index) {
    wirings.emplace_back(net, id_at<projection_id>(index), seed, wirings, has_slots);
  }
  return wirings;
}

}  // namespace

partitioned_model::partitioned_model(network net, const machine& hardware, const registry& types,
                                     std::uint64_t seed, const run_options& options,
                                     std::size_t first_newborn, const partitioned_model* earlier)
    : net_(measured(std::move(net), hardware, types)),
      types_(&types),
      schema_(net_, types),
      nodes_(hardware.nodes),
      wirings_(wire_all(schema_, seed, hardware.slots.has_value())),
      slots_(hardware.slots ? std::make_unique<slot_plan>(
                                  schema_, wirings_, hardware, seed,
                                  earlier != nullptr ? earlier->slot_routing() : nullptr)
                            : nullptr),
      placement_(slots_ ? ganglion::placement(*nodes_, slots_->owners(schema_))
                        : place(schema_, wirings_, hardware, seed)),
      grain_(hardware.grain),
      seed_(seed),
      first_newborn_(first_newborn),
      simd_(options.simd),
      should_stop_(options.should_stop),
      records_jobs_(hardware.costs.has_value()) {
  find_whole_readers();
  grow_reduction_trees();
}

partitioned_model::partitioned_model(network net, std::shared_ptr<const topology> nodes,
                                     const registry& types, placement_plan settled,
                                     const run_options& options)
    : net_(std::move(net)),
      types_(&types),
      schema_(net_, types),
      nodes_(std::move(nodes)),
      wirings_(wire_all(schema_, settled.seed, settled.slot_paths.has_value())),
      slots_(settled.slot_paths
                 ? std::make_unique<slot_plan>(schema_, slot_table(*nodes_, *settled.slot_paths))
                 : nullptr),
      placement_(*nodes_, std::move(settled.owners)),
      grain_(settled.grain),
      seed_(settled.seed),
      first_newborn_(settled.first_newborn),
      simd_(options.simd),
      should_stop_(options.should_stop),
      records_jobs_(settled.records_jobs) {
  find_whole_readers();
  grow_reduction_trees();
}

placement_plan partitioned_model::settled() const {
  placement_plan result{{}, {}, grain_, seed_, first_newborn_, records_jobs_};
  for (std::size_t layer = 0; layer < placement_.layer_count(); ++layer) {
    auto& owners = result.owners.emplace_back(placement_.layer_size(layer));
    for (std::size_t member = 0; member < owners.size(); ++member) {
      owners[member] = placement_.owner(layer, member);
    }
  }
  if (slots_) {
    auto& paths = result.slot_paths.emplace();
    for (const auto& [ends, id] : slots_->table().paths()) {
      paths[id] = slots_->table().at(id);
    }
  }
  return result;
}

void partitioned_model::grow_reduction_trees() {
  for (std::size_t index = 0; index < schema_.channel_count(); ++index) {
    const channel_schema& channel = schema_.at(id_at<channel_id>(index));
    if (!channel.reductions.empty()) {
      reduction_trees_.emplace(
          channel.layer, tree::reduction(*nodes_, nodes_->host_node(), holders(channel.layer)));
    }
  }
}

slot_routes route_in_slots(const network& net, const machine& hardware, const registry& types,
                           std::uint64_t seed) {
  return partitioned_model(net, hardware, types, seed, {}).slot_routing()->routes();
}

void partitioned_model::find_whole_readers() {
  std::vector<std::set<node_id>> readers(net_.channels().size());
  for (std::size_t index = 0; index < wirings_.size(); ++index) {
    const projection& description = net_.projections()[index];
    if (wirings_[index].is_full() ||
        !std::holds_alternative<channel::output>(net_.at(description.source))) {
      const auto pes = holders(description.target);
      readers[index_of(description.source)].insert(pes.begin(), pes.end());
    }
  }
  for (const auto& pes : readers) {
    whole_readers_.push_back(ranges_of(std::vector(pes.begin(), pes.end())));
  }
}

}  // namespace ganglion
