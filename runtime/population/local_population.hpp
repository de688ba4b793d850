#pragma once

#include <utility>

#include "population/block.hpp"

namespace ganglion {

/// One output of a population's units, and when each last posted it.
struct output_view {
  const column* values;
  const counters* posted;
};

/// A PE's units of one layer, with their sites. This is all that differs between the grains.
///
/// `begin_turn` and `ask` may leave the population busy. Nothing else is called until it is not,
/// except under the free clock, where other units may begin their turns meanwhile.
class local_population {
public:
  virtual ~local_population() = default;

  /// `script` owns `call.program`. A turn with no processes only brings `output` up to date.
  virtual void begin_turn(const turn_call& call, const std::shared_ptr<const program>& script,
                          const selection& units, const latch_set& latches) = 0;
  /// Lets the sites obey their commands, once the turn's packets are on their way.
  virtual void end_turn(const latch_set& latches) = 0;
  virtual void ask(const query::any& question) = 0;
  /// How many actors have yet to answer. The population is busy unless that is 0.
  virtual std::size_t answers_missing() const = 0;

  virtual output_view output(std::size_t field) const = 0;

  firing_record& firings() { return firings_; }
  query_answer& answers() { return answers_; }
  /// The units whose turns have ended since the last call, while turns are followed.
  std::vector<index_range> take_finished() { return std::exchange(finished_, {}); }
  void follow_turns(bool is_wanted) { follows_turns_ = is_wanted; }

protected:
  void note_finished(index_range units) {
    if (follows_turns_) {
      finished_.push_back(units);
    }
  }

private:
  firing_record firings_;
  query_answer answers_;
  bool follows_turns_ = false;
  std::vector<index_range> finished_;
};

class population_maker {
public:
  virtual ~population_maker() = default;
  /// `slots` outlives the population.
  virtual std::unique_ptr<local_population> make_population(layer_id layer,
                                                            const latch_layouts& slots) = 0;
};

/// The population of the PE grain: one block, which runs within the PE's own actor.
std::unique_ptr<local_population> make_block_population(const model_context& model, layer_id layer,
                                                        std::span<const std::uint32_t> members,
                                                        const latch_layouts& slots);

}  // namespace ganglion
