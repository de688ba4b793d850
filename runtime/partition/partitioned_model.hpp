#pragma once

#include <ganglion/detail/routes.hpp>
#include <ganglion/host.hpp>

#include "network/wiring.hpp"
#include "partition/slot_plan.hpp"

namespace ganglion {

/// What the host has worked out for a net, so that a worker need not.
struct placement_plan {
  std::vector<std::vector<node_id>> owners;  ///< By layer and member.
  std::optional<std::map<path_id, slot_path>> slot_paths;
  ganglion::grain grain = ganglion::grain::pe;
  std::uint64_t seed = 0;
  std::size_t first_newborn = 0;
  bool records_jobs = false;
};

/// All that a run's actors know in common. It never changes, so they share it.
class partitioned_model {
public:
  /// Units with ids from `first_newborn` on are new. The others lived in the `earlier` partitioned
  /// model.
  partitioned_model(network net, const machine& hardware, const registry& types, std::uint64_t seed,
                    const run_options& options, std::size_t first_newborn = 0,
                    const partitioned_model* earlier = nullptr);
  /// A worker's, from the host's `settled`.
  partitioned_model(network net, std::shared_ptr<const topology> nodes, const registry& types,
                    placement_plan settled, const run_options& options);
  partitioned_model(const partitioned_model&) = delete;
  partitioned_model& operator=(const partitioned_model&) = delete;
  ~partitioned_model() = default;

  placement_plan settled() const;

  const network& net() const { return net_; }
  const ganglion::schema& schema() const { return schema_; }
  const registry& types() const { return *types_; }
  const topology& nodes() const { return *nodes_; }
  ganglion::grain grain() const { return grain_; }
  /// Whether each of a layer's units is a CAF actor.
  bool has_own_actors(layer_id layer) const {
    return grain_ == grain::unit || schema_.at(layer).definition().is_free_standing;
  }
  std::uint64_t seed() const { return seed_; }
  bool is_newborn(unit_id unit) const { return index_of(unit) >= first_newborn_; }
  const simd_target& simd() const { return simd_; }
  bool is_asked_to_stop() const { return should_stop_ && should_stop_(); }
  /// For the cost model.
  bool records_jobs() const { return records_jobs_; }
  const std::vector<node_range>& working_nodes() const { return working_nodes_; }
  /// Null without slot routing.
  const slot_plan* slot_routing() const { return slots_.get(); }
  const ganglion::placement& placement() const { return placement_; }

  const ganglion::wiring& wiring(projection_id id) const { return wirings_[index_of(id)]; }
  node_id owner(layer_id layer, std::size_t member) const {
    return placement_.owner(index_of(layer), member);
  }
  std::span<const std::uint32_t> members_on(layer_id layer, node_id node) const {
    return placement_.share(index_of(layer), node);
  }
  std::span<const node_id> holders(layer_id layer) const {
    return placement_.holders(index_of(layer));
  }

  /// The PEs that read the whole of a channel, as the description shows. Others must subscribe.
  const std::vector<node_range>& whole_readers(channel_id id) const {
    return whole_readers_[index_of(id)];
  }
  /// Joins every node to the host's. Replies are merged along it.
  const tree& control_tree() const { return control_tree_; }
  /// The part of that tree which joins the holders of a layer. Only for layers that are reduced.
  const tree& reduction_tree(layer_id layer) const { return reduction_trees_.at(layer); }

private:
  void find_whole_readers();
  void grow_reduction_trees();

  network net_;
  const registry* types_;
  ganglion::schema schema_;
  std::shared_ptr<const topology> nodes_;
  std::vector<ganglion::wiring> wirings_;
  std::unique_ptr<const slot_plan> slots_;
  ganglion::placement placement_;
  ganglion::grain grain_;
  std::uint64_t seed_;
  std::size_t first_newborn_;
  simd_target simd_;
  std::function<bool()> should_stop_;
  bool records_jobs_;
  std::vector<node_range> working_nodes_ = ranges_of(nodes_->working_nodes());
  std::vector<std::vector<node_range>> whole_readers_;
  tree control_tree_ = tree::reduction(*nodes_, nodes_->host_node(), nodes_->working_nodes());
  std::map<layer_id, tree> reduction_trees_;
};

}  // namespace ganglion
