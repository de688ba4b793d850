#pragma once

#include <ganglion/simulation.hpp>

#include "population/fields.hpp"
#include "simulation/chunked_transfer.hpp"
#include "simulation/command_channel.hpp"
#include "simulation/cost_meter.hpp"
#include "timekeeping/timekeeper.hpp"

namespace ganglion {

/// Where a run stands, as far as the host knows it.
struct run_position {
  std::uint64_t steps = 0;
  std::uint64_t micro_steps = 0;  ///< Into the present step.
  std::uint64_t ticks = 0;
  std::uint64_t shakes = 0;
  std::size_t lanes = 1;
  std::map<channel_id, fed_values> feeds;
  bool is_aside = false;
  std::optional<std::uint32_t> bound;  ///< In place of the plans' own.
  // Up to when the PEs were last asked.
  std::uint64_t synaptic_events = 0;
  std::uint64_t late_spikes = 0;
};

/// A network, built on a machine: its partitioned model, its actors, and the way to their fields.
class deployment {
public:
  deployment(network net, machine hardware, const registry& types, std::uint64_t seed,
             run_options options);

  const partitioned_model& model() const { return model_; }
  const run_options& options() const { return options_; }
  command_channel& nodes() { return nodes_; }
  cost_meter& meter() { return meter_; }
  feed_slicer& feeds() { return feeds_; }
  run_position& position() { return position_; }
  const run_position& position() const { return position_; }

  /// Starts the simulated clock, if it has not. Throws `input_error` if it does not suit the
  /// machine.
  timekeeper& clock(const timing& pace);
  /// Null until then.
  timekeeper* clock_in_use() const { return clock_.get(); }
  /// Before the net is changed: lets simulated time pass until every packet has arrived.
  void come_to_rest();
  /// Ends the run that the simulated clock has under way, if any, so that all PEs are in one tick.
  void leave_simulated_time();
  std::optional<snapshot::simulated_clock> save_clock();
  /// For a net that is otherwise restored. Throws `input_error` if that takes another machine.
  void restore_clock(const std::optional<snapshot::simulated_clock>& saved);

  query_answer ask(query::any question);
  /// For a question that changes the units' outputs.
  void change(query::any question);
  /// Runs one step of a program in which no time passes, on the present outputs.
  reply inspect(program script);
  /// `held` are rows that stand in for the present ones.
  field_values gather(layer_id layer, std::string_view field, std::vector<field_piece> held = {});
  void assign(layer_id layer, std::string_view field, field_values values);
  /// Null, unless it is a large field of connections that other processes hold parts of.
  std::shared_ptr<const filed_field> try_to_file(const named_field& field,
                                                 const std::filesystem::path& folder);
  /// Returns false, and does nothing, unless it is a field of connections that has such rows.
  bool try_to_assign(const named_field& field, const filed_field& values);
  /// `values` has one for each of `members`.
  /// See `simulation::flat_element`.
  std::optional<named_field> find_flat(layer_id layer, std::string_view field) const;
  /// One of the two spans is empty.
  void copy(layer_id layer, std::string_view field, std::span<std::byte> target,
            std::span<const std::byte> source);
  void fill(layer_id layer, std::string_view field, std::span<const std::uint32_t> members,
            const field_values& values);
  void set_lanes(std::size_t lanes);
  /// Has the nodes record these events, and no others.
  void record(host_command::record wanted);
  const host_command::record& recording() const { return recording_; }
  /// Brings the position's counts of them up to date.
  void count_spike_events();
  /// Tells the PEs the position's tick and feeds.
  void resume();

  /// Has the readers latch the outputs that have changed outside a turn.
  void refresh_latches();

  /// What the edits would give. Throws `input_error` if that is refused.
  revision prepare(std::span<const edit::any> edits, bool is_restart) const;
  /// Has the actors, which must have come to rest, follow it. The layers that have moved start in
  /// their initial state.
  void adopt(revision next, std::span<const edit::any> edits);

  [[noreturn]] void report_divergence(const divergence& found, std::string_view when) const;

  ganglion::traffic traffic();
  actor_counts actors() const;

private:
  void build();
  chunked_transfer chunks();
  bool is_sent_in_chunks(const field_address& field) const;
  void post_outputs_again();

  machine hardware_;
  run_options options_;
  cost_meter meter_;
  partitioned_model model_;
  std::unique_ptr<worker_pool> workers_;  ///< Null for a run in one process.
  command_channel nodes_;
  feed_slicer feeds_{model_};
  std::unique_ptr<timekeeper> clock_;
  run_position position_;
  host_command::record recording_;
  delay_range delays_;
  bool latches_are_stale_ = true;
  bool spikes_are_stale_ = false;  ///< Those in flight.
};

}  // namespace ganglion
