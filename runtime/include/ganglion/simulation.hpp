#pragma once

#include <ganglion/machine.hpp>
#include <ganglion/observer.hpp>
#include <ganglion/plan.hpp>
#include <ganglion/run_options.hpp>
#include <ganglion/snapshot.hpp>

namespace ganglion {

struct actor_counts {
  std::size_t units = 0;
  std::size_t sites = 0;
  std::size_t pes = 0;
  std::size_t controllers = 0;
  std::size_t spawned = 0;  ///< CAF actors, the host among them.
  std::size_t processes = 1;
  std::size_t most_units = 0;   ///< On one PE.
  std::size_t working_pes = 0;  ///< Those that have not failed.
};

/// Of a spiking net, from its first step on.
struct spike_counts {
  std::vector<std::uint64_t> by_layer;
  std::uint64_t synaptic_events = 0;  ///< One for each spike that was read at each synapse.
  std::uint64_t late = 0;             ///< One for each PE that a spike reached too late.
};

struct connection_list {
  std::vector<std::uint32_t> sources;
  std::vector<std::uint32_t> targets;
  std::vector<float> weights;
  std::vector<std::uint32_t> delays;  ///< In steps. Empty unless they are synapses.
};

struct simulation_parts;

/// A network that is built on a machine, and can be advanced, read, written, edited and saved. Use
/// it from one thread at a time, which works as one of the run's threads while it waits.
///
/// A call throws `input_error` if it names something that the net lacks. It throws `run_error`,
/// saying who waited for what, if an actor dies or nothing can move; the simulation is then spent.
class simulation {
public:
  /// Spawns the actors, which build their own parts of `net`.
  simulation(network net, const machine& hardware, const registry& types, std::uint64_t seed,
             run_options options = {});
  simulation(const simulation&) = delete;
  simulation& operator=(const simulation&) = delete;
  ~simulation();

  /// Runs up to `steps` steps, and returns how many it ran. Unless it stops early, no unit is ahead
  /// at the end.
  std::uint64_t advance(const plan& step, std::uint64_t steps);
  std::uint64_t steps() const;
  /// From the next step on, plans of the bounded mode run with this bound in place of their own.
  void set_bound(std::uint32_t bound);

  /// `field` is a field's name, or a site's and one of its own, such as "in.weights". A site's name
  /// alone gives its present value.
  field_values read(layer_id layer, std::string_view field);
  /// Readers see a written output from the next tick on, but not as fresh.
  void write(layer_id layer, std::string_view field, field_values values);
  /// The type of a unit's field that has just one value for each member, so that the next two take
  /// it. Empty for any other field, in a batch, with removed units, or with workers.
  std::optional<element_type> flat_element(layer_id layer, std::string_view field) const;
  /// As `read` and `write`, but each PE copies straight to or from `values`.
  void read_flat(layer_id layer, std::string_view field, std::span<std::byte> values);
  void write_flat(layer_id layer, std::string_view field, std::span<const std::byte> values);
  /// The members that a projection joins to one of its targets, in the order of their weights.
  std::vector<std::uint32_t> sources_of(projection_id id, std::uint32_t member) const;
  /// Whether an output of the first unit reaches the second, at any site.
  bool is_connected(unit_ref source, unit_ref target) const;
  /// The weights of `sources_of` as they are now, shared or not.
  std::vector<float> weights_of(projection_id id, std::uint32_t member);
  /// Every connection of a projection, target by target, with its weight as it is now.
  connection_list list_connections(projection_id id);
  /// Takes a weight for each of those. Throws `input_error` if they are shared.
  void write_weights(projection_id id, std::span<const float> weights);
  spike_counts count_spikes();
  /// A variable of the machine's controller type, with a row for each controller.
  field_values read_controllers(std::string_view variable);
  /// A hash of every declared field of every unit and site.
  std::uint64_t digest();
  ganglion::traffic traffic();

  /// Makes the edits in order, or none if one is wrong. docs/library.md says what they cost.
  void edit(const std::vector<edit::any>& edits);
  // These are as all edits have left them. The next edit ends the references.
  const network& net() const;
  const ganglion::placement& placement() const;

  snapshot save();
  /// The snapshot may come from any machine, but must be of the same network. One that the
  /// simulated clock took within an `advance` needs the same machine too.
  void restore(const snapshot& saved);

  /// Gives observers their last look, unless it is spent, and closes them. It throws if one could
  /// not write all that it heard. They hear nothing more.
  void close_observers();

private:
  friend struct simulation_parts;

  std::unique_ptr<simulation_parts> parts_;
};

}  // namespace ganglion
