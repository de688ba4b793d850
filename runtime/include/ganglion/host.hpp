#pragma once

#include <chrono>

#include <ganglion/bookmark.hpp>
#include <ganglion/simulation.hpp>
#include <ganglion/slots.hpp>

namespace ganglion {

class replay;

/// What a model sees of its `simulation`. It adds the finer ways of steering a net, the way to the
/// observers, and all that lets a model's run be saved and resumed.
class host {
public:
  host(network net, const machine& hardware, const registry& types, std::uint64_t seed,
       run_options options = {});
  host(const host&) = delete;
  host& operator=(const host&) = delete;
  ~host();

  /// For those who work on the net while the model does not. It knows nothing of catching up.
  ganglion::simulation& simulation() { return simulation_; }

  // As in `simulation`, where the first three are called `advance`, `read` and `write`.
  std::uint64_t repeat(const plan& step, std::uint64_t steps);
  field_values gather(layer_id layer, std::string_view field) { return asked().read(layer, field); }
  void assign(layer_id layer, std::string_view field, field_values values);
  std::uint64_t steps() const;
  void set_bound(std::uint32_t bound);
  std::vector<std::uint32_t> sources_of(projection_id id, std::uint32_t member) const {
    return simulation_.sources_of(id, member);
  }
  std::vector<float> weights_of(projection_id id, std::uint32_t member) {
    return asked().weights_of(id, member);
  }
  std::uint64_t digest() { return asked().digest(); }
  ganglion::traffic traffic() { return simulation_.traffic(); }
  void edit(const std::vector<edit::any>& edits);
  const network& net() const { return simulation_.net(); }
  const ganglion::placement& placement() const { return simulation_.placement(); }
  snapshot save() { return asked().save(); }
  void restore(const snapshot& saved);
  void close_observers() { simulation_.close_observers(); }

  // Steering.
  /// Gives the next unit its turn: in id order in the serial mode, and else in a seeded order. When
  /// all have had one, that is a step. `repeat` always starts a step from its beginning.
  void micro_step(const plan& step);
  /// How many times a unit fired in the last `repeat`.
  std::uint64_t last_updates() const;
  /// A plan's timing, with the bound that `set_bound` has put in its place.
  timing in_force(timing planned) const;
  plan_traits traits(const plan& step) const;
  /// Whether every unit of the plan is settled. See `unit_type::settled_when`. Under the
  /// simulated clock, no value that is on its way may differ from the one that it will replace.
  bool is_settled(const plan& step);
  /// Gives state and outputs their initial values again, and releases the clamps. Weights,
  /// properties, edits and the count of steps stay.
  void reset();
  /// Disturbs each unit that is not clamped. See `unit_type::on_shake`.
  void shake(float temperature);
  /// Gives the mirror of a complete projection the present weights of its original, by a total
  /// exchange: each PE sends each other one packet. That takes a tick, and is traffic.
  void update_mirror(projection_id mirror);
  /// Sets the size of a batch, which starts at 1. New lanes copy the first; feeds become 0.
  void set_lanes(std::size_t lanes);
  std::size_t lanes() const;
  /// Throws `run_error`, naming a layer, if learning has left a weight that is not finite. An
  /// output that is not ends `repeat` by itself, but a saturated unit can hide a weight.
  void require_finite();
  /// Runs `scoring` outside the experiment: its steps, packets and events are not counted.
  void aside(const std::function<void()>& scoring);

  // Saving and resuming.
  /// Replaces those that were set before. The free clock takes none.
  void set_save_points(save_points points);
  /// Whether the run may be saved, suspended or taken up within a `repeat`. If not, a driver may
  /// get ahead of the net.
  bool may_pause() const;
  /// Whether the save points' last step has kept another from running.
  bool has_stopped() const;
  /// For a driver that works long without a step. If the run is asked to stop, this is a bookmark,
  /// and it throws `interrupted`.
  void pause();
  bool is_asked_to_stop() const;
  /// For a net that is as it was at `place`, such as one just restored. Drive it again from its
  /// start: the host *catches up*, passing over each call that would change the net, and each
  /// `aside`, until the `repeat` of the bookmark comes. Then it calls `on_arrival`, and goes on
  /// from the next step.
  ///
  /// Meanwhile it counts steps, but calls no feeder or watcher. It cannot know what the net would
  /// have answered, so it throws `input_error` if it is asked.
  void return_to(bookmark place, std::function<void()> on_arrival = {});
  /// Where the model's last `repeat` ended, with steps left if its `until` ended it. It is kept
  /// only if there are save points.
  const std::optional<bookmark>& last_call() const { return last_call_; }
  bool is_catching_up() const { return replay_ != nullptr; }
  /// For a driver that depends on the net's answers, and so remembers its own place: its next
  /// `repeat` that counts is that of the bookmark. Does nothing unless the host is catching up.
  void skip_to_bookmark();

  // For observers.
  /// Tells them what the coming steps are for, and how many there will be.
  void announce(std::string activity, std::uint64_t steps);
  /// Gives them a line to print.
  void say(std::string_view line);
  /// Gives them a point of a learning curve.
  void chart(const curve_value& point);
  /// Whether any would hear it, so that one which is costly can be spared.
  bool is_charted() const;

  // Figures of the run.
  /// The number of the next tick.
  std::uint64_t ticks() const;
  /// The most turns that any unit has been ahead of another.
  std::uint64_t lead_max() const;
  /// Empty until the simulated clock has been used.
  std::optional<ganglion::staleness> staleness() const;
  /// False once the free clock has been used.
  bool is_reproducible() const;
  std::chrono::duration<double> time_aside() const { return time_aside_; }
  actor_counts actors() const;
  /// Empty without slot routing. Edits leave the other units and paths where they were.
  std::optional<slot_routes> slots() const;

private:
  /// For `set_field`, `clamp` and `release`.
  friend void fill_rows(host& net, layer_id layer, std::string_view field,
                        std::span<const std::uint32_t> members, const field_values& values);

  /// False while it catches up, since the snapshot holds those changes already.
  bool takes_changes() const;
  void require_answers() const;
  ganglion::simulation& asked() {
    require_answers();
    return simulation_;
  }

  ganglion::simulation simulation_;
  simulation_parts* parts_;
  std::unique_ptr<replay> replay_;
  std::optional<bookmark> last_call_;
  std::chrono::duration<double> time_aside_{};
};

}  // namespace ganglion
