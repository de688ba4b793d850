#pragma once

#include <chrono>

#include <ganglion/bookmark.hpp>
#include <ganglion/edit.hpp>
#include <ganglion/machine.hpp>
#include <ganglion/observer.hpp>
#include <ganglion/plan.hpp>
#include <ganglion/slots.hpp>

namespace ganglion {

constexpr std::size_t threads_max = 1024;
constexpr std::size_t lanes_max = std::size_t{1} << 24U;

/// The cores that this process may use.
std::size_t core_count();

/// How to carry a run out. None of it changes the result.
struct run_options {
  std::size_t threads = core_count();
  simd_target simd = simd_targets().front();
  /// If set, one thread delivers messages in an order drawn from this seed, which replays.
  std::optional<std::uint64_t> delivery_seed;
  std::vector<observer*> observers;  ///< They must outlive the run.
  /// Asked often. If it says yes, the run stops between two steps and throws `interrupted`.
  /// A process that runs very long may ask it too, from any thread.
  std::function<bool()> should_stop;
  /// Called at once, from another thread, if a worker is lost. The host throws the same message
  /// when its own PEs have ended their present step, which may take long.
  std::function<void(const std::string& message)> on_worker_lost;
  /// Goes into the names of observers' files, to keep those of several runs apart.
  std::string file_tag;
};

/// All that a run needs in order to go on, with no trace of the machine.
struct snapshot {
  struct fed_values {
    channel_id channel;
    std::vector<std::byte> bytes;
    std::uint64_t stamp;
  };

  std::uint64_t steps = 0;
  std::uint64_t micro_steps = 0;
  std::uint64_t ticks = 0;
  std::uint64_t shakes = 0;
  std::size_t lanes = 1;
  std::vector<edit::any> edits;  ///< All that were made to the net, in order.
  std::vector<std::map<std::string, field_values>> layers;
  std::vector<fed_values> feeds;
  std::uint64_t lead_max = 0;
};

struct actor_counts {
  std::size_t units = 0;
  std::size_t sites = 0;
  std::size_t pes = 0;
  std::size_t controllers = 0;
  std::size_t spawned = 0;  ///< CAF actors, the host among them.
  std::size_t processes = 1;
};

/// A running network, and all that a model sees of it. Use it from one thread, which works as one
/// of the run's threads while it waits.
///
/// A call throws `input_error` if it names something that the net lacks. It throws `run_error`,
/// saying who waited for what, if an actor dies or nothing can move; the host is then spent.
class host {
public:
  /// Spawns the actors, which build their own shares of `net`.
  host(network net, const machine& hardware, const registry& types, std::uint64_t seed,
       run_options options = {});
  host(const host&) = delete;
  host& operator=(const host&) = delete;
  ~host();

  /// The description, with all edits made. The next edit ends this reference.
  const network& net() const;

  /// Runs up to `steps` steps, and returns how many it ran. Unless it stops early, no unit is ahead
  /// at the end.
  std::uint64_t repeat(const plan& step, std::uint64_t steps);
  /// Gives the next unit its turn: in id order in the serial mode, and else in a seeded order. When
  /// all have had one, that is a step. `repeat` always starts a step from its beginning.
  void micro_step(const plan& step);
  /// How many times a unit fired in the last `repeat`.
  std::uint64_t last_updates() const;
  plan_traits traits(const plan& step) const;
  /// Whether every unit of the plan is settled. See `unit_type::settled_when`.
  bool is_settled(const plan& step);

  /// Gives state and outputs their initial values again, and releases the clamps. Weights,
  /// properties, edits and the count of steps stay.
  void reset();
  /// Disturbs each unit that is not clamped. See `unit_type::on_shake`.
  void shake(float temperature);
  /// Makes the edits in order, or none if one is wrong. A call costs as much as a save and a
  /// restore, however many they are.
  void edit(const std::vector<edit::any>& edits);

  /// Gives the mirror of a complete projection the present weights of its original, by a total
  /// exchange: each PE sends each other one packet. That takes a tick, and is traffic.
  void update_mirror(projection_id mirror);

  /// Sets the size of a batch, which starts at 1. New lanes copy the first; feeds become 0.
  void set_lanes(std::size_t lanes);
  std::size_t lanes() const;

  /// `field` is a field's name, or a site's and one of its own, such as "in.weights". A site's name
  /// alone gives its present value.
  field_values gather(layer_id layer, std::string_view field);
  /// Readers see an assigned output from the next tick on, but not as fresh.
  void assign(layer_id layer, std::string_view field, field_values values);
  /// A hash of every declared field of every unit and site.
  std::uint64_t digest();

  /// Throws `run_error`, naming a layer, if learning has left a weight that is not finite. An
  /// output that is not ends `repeat` by itself, but a saturated unit can hide a weight.
  void require_finite();

  snapshot save();
  /// The snapshot may come from any machine, but must be of the same network.
  void restore(const snapshot& saved);

  /// Replaces those that were set before. The free clock takes none.
  void set_save_points(save_points points);
  /// Whether their last step has kept another from running.
  bool has_stopped() const;
  /// For a net that is as it was at `place`, such as one just restored. Drive it again from its
  /// start: the host *catches up*, passing over each call that would change the net, and each
  /// `aside`, until the `repeat` of the bookmark comes. Then it calls `on_arrival`, and goes on
  /// from the next step.
  ///
  /// Meanwhile it counts steps, but calls no feeder or watcher. It cannot know what the net would
  /// have answered, so it throws `input_error` if it is asked.
  void return_to(bookmark place, std::function<void()> on_arrival = {});
  /// For a driver that works long without a step. If the run is asked to stop, this is a bookmark,
  /// and it throws `interrupted`.
  void pause();
  bool is_asked_to_stop() const;
  bool is_catching_up() const;
  /// For a driver that depends on the net's answers, and so remembers its own place: its next
  /// `repeat` that counts is that of the bookmark. Does nothing unless the host is catching up.
  void skip_to_bookmark();

  /// Tells observers what the coming steps are for, and how many there will be.
  void announce(std::string activity, std::uint64_t steps);
  /// Gives observers a line to print.
  void say(std::string_view line);
  /// Gives observers a point of a learning curve.
  void chart(const curve_value& point);
  /// Whether any would hear it, so that one which is costly can be spared.
  bool is_charted() const;
  /// Gives observers their last look, unless the host is spent, and closes them. It throws if one
  /// could not write all that it heard. They hear nothing more.
  void close_observers();
  /// Runs `scoring` outside the experiment: its steps, packets and events are not counted.
  void aside(const std::function<void()>& scoring);

  std::uint64_t steps() const;
  /// The number of the next tick.
  std::uint64_t ticks() const;
  /// The most turns that any unit has been ahead of another.
  std::uint64_t lead_max() const;
  /// False once the free clock has been used.
  bool is_reproducible() const;
  std::chrono::duration<double> time_aside() const;
  ganglion::traffic traffic();
  actor_counts actors() const;
  /// The next edit ends this reference.
  const ganglion::placement& placement() const;
  /// Empty without slot routing. Edits leave the other units and paths where they were.
  std::optional<slot_routes> slots() const;
  /// The members that a projection joins to one of its targets, in the order of their weights.
  std::vector<std::uint32_t> sources_of(projection_id id, std::uint32_t member) const;
  /// Those weights as they are now, shared or not.
  std::vector<float> weights_of(projection_id id, std::uint32_t member);

private:
  class implementation;
  std::unique_ptr<implementation> self_;
};

}  // namespace ganglion
