#pragma once

#include "pe/free_clock.hpp"
#include "pe/transposition.hpp"

namespace ganglion {

/// The part of a PE that hosts units. It carries out the host's commands, one after another.
///
/// Within a tick: units fire; their outputs are posted; sites obey their commands; and when all of
/// the tick's packets have come, they are latched. So a turn sees all that was posted in earlier
/// ticks and nothing else, however far ahead other PEs are. It never blocks: where something is
/// missing, `advance` returns, and goes on from that stage the next time.
class processor {
public:
  processor(const partitioned_model& model, node& owner, population_maker& populations);

  /// Only queues the packet, so the processor may itself be the sender.
  void receive(packet item);
  void advance();
  void wake() { free_clock_->wake(); }
  /// Such as "in tick 4 for 'a.y' from PE 2". Empty if it is idle.
  std::string describe_wait();

private:
  enum class stage {
    idle,
    subscribing,
    answering,
    feeding,
    firing,
    latching,
    hashing,
    scattering,
    collecting,
    running_free
  };

  /// Returns false if the present stage must wait.
  bool try_next_stage();
  void start(const host_command::any& given);
  void finish();
  void start_run(const host_command::run& steps);
  void build();
  transposition transposing() const;
  void take_weights();
  void ask(const query::any& question);
  reply take_answers();
  std::optional<layer_id> busy_layer() const;

  const host_command::run& run() const {
    return std::get<host_command::run>(*commands_.front().command);
  }
  job_trace* run_trace() const {
    return owner_->job_trace_for(run().counts != accounting_level::nothing);
  }
  const phase_program& phase() const { return run().program->phases[cursor_.phase]; }
  /// Calls `visit(share, call, units)` for each of this PE's shares that the tick includes.
  template <class Visit>
  void for_each_turn(Visit visit);
  void begin_step();
  void begin_tick();
  void post_tick();
  void end_tick();
  void end_step();

  const partitioned_model* model_;
  node* owner_;
  population_maker* population_maker_;
  exchange exchange_;
  schedule schedule_;
  std::vector<std::unique_ptr<local_population>>
      populations_;               ///< By layer. Null where it has no units.
  std::vector<layer_id> layers_;  ///< Those that it has a population of.
  bool has_own_actors_ = false;
  work_timer timer_;
  std::deque<content::commanded> commands_;
  stage stage_ = stage::idle;
  tick_cursor cursor_;
  std::optional<free_clock> free_clock_;
  packet_batch early_words_;  ///< Least steps and halts that came before their command was started.
  packet_batch weights_;      ///< Of a total exchange. They too may come before their command.
  reply reply_;
};

}  // namespace ganglion
