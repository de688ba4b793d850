#pragma once

#include "population/model_context.hpp"
#include "synapses/background_train.hpp"
#include "synapses/plastic_synapses.hpp"
#include "synapses/segment_delivery.hpp"
#include "synapses/spike_queue.hpp"
#include "synapses/weight_runs.hpp"

namespace ganglion {

/// All the synapses onto one PE's neurons, the spikes on their way to them, and the neurons'
/// inputs.
///
/// An input is the sum of its static synapses, then of each plastic projection's, and then of its
/// background. Each of those adds its spikes in the order of their steps and sources.
class synapse_store {
public:
  /// `blocks` need only their layers, rising, and their members. It lasts until the next edit.
  synapse_store(const model_context& model, std::vector<cell_block> blocks);
  synapse_store(const synapse_store&) = delete;
  synapse_store& operator=(const synapse_store&) = delete;
  ~synapse_store() = default;

  std::span<const cell_block> blocks() const { return blocks_; }
  /// Null if the PE has none of the layer.
  const cell_block* block_of(layer_id layer) const;
  const float* inputs_of(const cell_block& block) const {
    return inputs_.data() + block.first_cell;
  }
  /// Rising.
  std::vector<unit_id> sources() const;
  delay_range delays() const;

  std::uint32_t next_step() const { return next_step_; }
  /// `longest_delay` is that of the whole net.
  void go_to(std::uint32_t next_step, std::uint32_t longest_delay);
  /// See `spike_queue::accept`.
  bool accept(spike arrived, bool skips_the_past);
  void forget_spikes();

  /// Fills the inputs for the next step, and returns the number of synaptic events.
  std::uint64_t begin_step();
  /// `fired` are the spikes of the PE's own neurons.
  void end_step(std::span<const spike_event> fired);

  // These are in synapse_fields.cpp.
  void answer(const query::any& question, query_answer& result);
  /// The next step, and the spikes on their way.
  std::vector<std::byte> save_spikes() const;
  void load_spikes(std::span<const std::byte> bytes);

private:
  /// The static synapses, or one plastic projection's.
  struct synapse_group {
    synapse_rows rows;
    spike_queue queue;
    std::vector<std::uint32_t> due;
    std::optional<plastic_synapses> plastic;
    layer_id target{};  ///< If it is plastic.
  };

  void add_plastic_group(const cell_block& block, projection_id id);
  std::uint64_t deliver_static(synapse_group& group);
  void clear_inputs();
  void settle();

  /// Calls `visit(position, value)` with the four bytes of each synapse that `field` covers, in
  /// connection order. One that has no such field has 0.
  void for_each_value(const field_address& field,
                      const std::function<void(std::size_t, std::byte*)>& visit);
  field_piece gather(const field_address& field);
  void assign(const field_address& field, const field_values& values);
  void fill(const query::fill& asked);
  std::uint64_t hash();

  const model_context* model_;
  std::vector<cell_block> blocks_;
  aligned_vector<float> inputs_;
  std::vector<std::unique_ptr<synapse_group>> groups_;  ///< The static one is the first.
  std::map<projection_id, synapse_group*> plastic_groups_;
  segment_delivery delivery_;
  std::optional<weight_runs> runs_;  ///< Of the static group.
  bool are_runs_stale_ = false;
  std::vector<background_train> backgrounds_;
  std::uint32_t next_step_ = 1;
  std::uint32_t longest_delay_ = 0;
  std::uint64_t events_in_step_ = 0;
  bool is_settled_ = true;
};

}  // namespace ganglion
