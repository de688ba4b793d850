#pragma once

#include <ganglion/detail/events.hpp>

#include "population/block_mail.hpp"
#include "population/inbox_readers.hpp"
#include "population/unit_store.hpp"
#include "population/work_meter.hpp"

namespace ganglion {

/// A layer's turn in one tick.
struct turn_call {
  const turn_program* program;
  std::uint64_t tick;
  accounting_level counts;
  bool records_fires = false;
  std::optional<picoseconds> time;  ///< Under the simulated clock.
  /// For a spiking layer: the block's part of its first input. The others follow, so far apart.
  const float* spike_inputs = nullptr;
  std::size_t input_stride = 0;

  bool is_traffic() const { return counts != accounting_level::nothing; }
};

/// What has fired since the PE last took the record.
struct firing_record {
  std::uint64_t count = 0;
  std::vector<fire_event> events;
  std::vector<edit_request> requests;
  bool is_unsettled = false;
  std::optional<divergence> diverged;
  work_done work;  ///< Only on a machine with costs.
  std::vector<spike_event> spikes;

  void merge(firing_record&& other);
};

/// Some units of one layer, and the guarded dispatch of their processes. Both grains run this code:
/// for a PE's whole population, or for one unit.
class block {
public:
  /// `members` and `slots` must outlive the block. `mail` is needed if the type `uses_mail`.
  block(const model_context& model, layer_id layer, std::span<const std::uint32_t> members,
        const latch_layouts& slots, mail_loan mail);

  /// Gives the block what one of its sites made of the coming tick. It must stay valid till then.
  void hear(std::size_t input, reading value) { readings_[input] = value; }

  /// Has each of `units` run one process that is ready, if there is one.
  void take_turn(const turn_call& call, const selection& units, const latch_set& latches,
                 firing_record& record);

  /// Calls `send(site, command)` for each command of the last turn.
  void issue_commands(const std::function<void(std::size_t, const command&)>& send);

  const unit_store& store() const { return store_; }
  void answer(const query::any& question, query_answer& result);

private:
  /// A process that a unit could not run, and the inputs that it lacked.
  struct obstacle {
    std::size_t process;
    std::vector<std::size_t> stale_inputs;
    bool lacks_an_event = false;
  };

  unit_definition& definition() const { return instance_.definition(); }
  /// Calls the type's own code, and says whose it was if that throws.
  template <class Call>
  auto call_own(std::string_view what, std::string_view process, Call call) const {
    try {
      return call();
    } catch (...) {
      rethrow_naming(describe_code(what, process));
    }
  }
  [[gnu::noinline]] std::string describe_code(std::string_view what,
                                              std::string_view process) const;
  unit_id id_of(std::size_t index) const;
  [[gnu::noinline]] void hear_events(const turn_call& call, const selection& unit_alone,
                                     firing_record& record);
  [[gnu::noinline]] void take_spiking_step(const turn_call& call, const selection& units,
                                           firing_record& record);
  void list_spikes(std::uint64_t step, std::vector<spike_event>& spikes) const;
  void find_spikes_anew();
  void read_signals(const latch_set& latches);
  void show_inputs(const process_definition& process);
  bool is_fresh(std::size_t input, std::size_t index) const;
  bool is_ready(std::size_t process, std::size_t index);
  /// Whether it has something to hear. With `or_later`, a timer that is set will do.
  bool has_event(const process_definition& process, std::size_t index, bool or_later);
  bool guards_are_uniform(const turn_program& program) const;
  void find_ready(const turn_program& program, std::size_t index);
  void choose_processes(const turn_call& call, const selection& units);
  bool holds_in_some_lane(const process_definition& guard, std::size_t index);
  void note_obstacles(const turn_program& program, std::size_t index);
  /// Returns those of `units` that are not clamped, and notes the rest in `held_`.
  const selection& free_among(const selection& units);
  void run_body(const process_definition& process, const selection& units,
                block_mail::occasion occasion = block_mail::occasion::process);
  /// For a free-standing actor, whose block holds it alone.
  void use_up_what_is_fresh(std::uint64_t tick);
  void count_updates(const selection& units, const turn_call& call, firing_record& record);
  void take_requests(std::vector<edit_request>& requests);
  bool holds_for_all(std::string_view hook, const std::function<bool(unit)>& condition,
                     const selection& units);
  [[gnu::noinline]] bool is_settled(const turn_program& program, const selection& units);
  bool would_act(const process_definition& process, const selection& units);
  void create(std::size_t first);
  void shake(const query::shake& asked);
  void retire(const std::set<unit_ref>& doomed);
  void fire(std::size_t index, const turn_call& call, const latch_set& latches,
            firing_record& record);
  void check_outputs(const process_definition& process, const selection& units, std::uint64_t tick,
                     firing_record& record);
  /// Those that are no outputs: properties, and the state of a spiking type.
  void check_other_fields(std::uint64_t tick, std::optional<divergence>& first) const;
  std::string describe_wait() const;

  const model_context* model_;
  layer_id layer_;
  unit_instance instance_;
  unit_store store_;
  randomness choices_;
  std::unique_ptr<work_meter> meter_;
  std::optional<block_mail> mail_;
  std::unique_ptr<inbox_readers> inboxes_;  ///< Only for a free-standing actor.
  /// The process of an actor that has messages and timers, but no inbox and no outbox.
  const process_definition* only_hears_ = nullptr;
  bool takes_any_message_ = false;  ///< Whether no handler of that process has a condition.
  bool is_in_trial_ = false;
  std::vector<reading> readings_;
  std::vector<float> unread_;  ///< NaN, for the sites that a process does not read.
  std::vector<std::size_t> ready_;
  std::vector<selection> chosen_;  ///< By process: the units that run it in this turn.
  command command_;
  selection free_;
  selection held_;
  std::optional<std::size_t> first_waiting_;
  std::vector<obstacle> obstacles_;
};

}  // namespace ganglion
