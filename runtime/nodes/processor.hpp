#pragma once

#include "nodes/free_run.hpp"
#include "nodes/transposition.hpp"

namespace ganglion {

/// The part of a PE that hosts units. It carries out the host's orders, one after another.
///
/// Within a tick: units fire; their outputs are posted; sites obey their commands; and when all of
/// the tick's packets have come, they are latched. So a turn sees all that was posted in earlier
/// ticks and nothing else, however far ahead other PEs are. It never blocks: where something is
/// missing, `advance` returns, and goes on from that stage the next time.
class processor {
public:
  processor(const blueprint& plans, node& owner, share_maker& shares);

  /// Only queues the packet, so the processor may itself be the sender.
  void receive(packet item);
  void advance();
  void wake() { free_run_->wake(); }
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
  void start(const order::any& given);
  void finish();
  void start_run(const order::run& steps);
  void build();
  transposition transposing() const;
  void take_weights();
  void ask(const query::any& question);
  report take_answers();
  std::optional<layer_id> busy_layer() const;

  const order::run& run() const { return std::get<order::run>(*orders_.front().order); }
  journal* run_journal() const { return owner_->journal_for(run().counts != reckoning::nothing); }
  const phase_program& phase() const { return run().program->phases[cursor_.phase]; }
  /// Calls `visit(share, call, units)` for each of this PE's shares that the tick includes.
  template <class Visit>
  void for_each_turn(Visit visit);
  void begin_step();
  void begin_tick();
  void post_tick();
  void end_tick();
  void end_step();

  const blueprint* plans_;
  node* owner_;
  share_maker* share_maker_;
  exchange exchange_;
  schedule schedule_;
  std::vector<std::unique_ptr<share>> shares_;  ///< By layer. Null where it has no units.
  std::vector<layer_id> layers_;                ///< Those that it has a share of.
  bool has_own_actors_ = false;
  work_timer timer_;
  std::deque<content::ordered> orders_;
  stage stage_ = stage::idle;
  tick_cursor cursor_;
  std::optional<free_run> free_run_;
  parcel early_words_;  ///< Floors and halts that came before their order was started.
  parcel weights_;      ///< Of a total exchange. They too may come before their order.
  report report_;
};

}  // namespace ganglion
