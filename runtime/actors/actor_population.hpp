#pragma once

#include "actors/placed_actor.hpp"
#include "population/local_population.hpp"

namespace ganglion {

/// From a unit to its PE, at the end of its turn.
struct turn_result {
  layer_id layer{};
  std::size_t position = 0;  ///< In the PE's population.
  firing_record fired;
  std::vector<std::byte> outputs;  ///< See `output_copies::read`.
};

/// From a unit or a site to its PE.
struct query_result {
  layer_id layer{};
  query_answer answer;
};

/// The population of the unit grain: each unit and each site is an actor, and the PE only relays.
///
/// In a turn the PE calls the unit and the sites that it needs. Each site sends its value to the
/// unit, or to the site that it feeds. The unit fires, sends its commands to the sites, and only
/// then its outputs to the PE. So a site has its commands before the PE can call it again.
class actor_population final : public local_population {
public:
  /// Spawns the actors, which `pe` then monitors.
  actor_population(const actor_directory& directory, placed_actor& pe, node_id node,
                   std::size_t thread, layer_id layer, const latch_layouts& slots);

  void end_turn(const latch_set& /*latches*/) override {}
  std::size_t answers_missing() const override { return answers_missing_; }
  output_view output(std::size_t field) const override { return outputs_.at(field); }
  std::size_t actor_count() const;

  void take(turn_result& result);
  void take(query_result& result);

private:
  struct unit_actors {
    caf::actor unit;
    std::vector<caf::actor> sites;  ///< By input. Null for a signal.
  };
  void call_units(const turn_call& call, const std::shared_ptr<const program>& script,
                  const selection& units, const latch_set& latches) override;
  void ask_units(const query::any& question) override;
  const layer_schema& layer() const { return model_->schema().at(layer_); }

  placed_actor* pe_;
  const partitioned_model* model_;
  layer_id layer_;
  std::vector<unit_actors> units_;
  std::vector<std::vector<sent_message>> sent_by_unit_;  ///< Each is lent to its unit.
  output_copies outputs_;
  std::size_t answers_missing_ = 0;
};

}  // namespace ganglion

// Within one process these travel as they are, and CAF never serialises them.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::turn_result)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::query_result)
