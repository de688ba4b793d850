#pragma once

#include <ganglion/checkpoint.hpp>
#include <ganglion/model.hpp>

namespace ganglion {

struct stage_seconds {
  double load = 0;      ///< Reading files.
  double build = 0;     ///< Spawning, wiring and initial weights.
  double run = 0;       ///< Training, storing and recall.
  double evaluate = 0;  ///< Scoring.
};

struct experiment_result {
  std::uint64_t digest = 0;
  std::uint64_t steps = 0;
  bool is_reproducible = true;
  ganglion::findings findings;
  actor_counts actors;
  ganglion::traffic traffic;
  stage_seconds seconds;
  std::vector<std::string> notes;  ///< What is suspect about the findings.
  std::vector<node_id> placement;  ///< Each unit's PE, if `min-cut` chose them.
  std::optional<slot_routes> slots;
  std::optional<std::uint64_t>
      resumed_after;        ///< A step. Traffic and real seconds count from there.
  bool is_complete = true;  ///< False if `stop_after` ended it early.
  std::optional<ganglion::staleness> staleness;  ///< Under the simulated clock.
  ganglion::timing timing;                       ///< With the bound that was in force at the end.
};

/// A run that came to its end, but whose last checkpoint, or an observer's file, could not be
/// written.
class unsaved_run : public run_error {
public:
  unsaved_run(const std::string& why, experiment_result found)
      : run_error(why), result(std::make_shared<const experiment_result>(std::move(found))) {}

  std::shared_ptr<const experiment_result> result;
};

/// An experiment whose settings and files have been read and found good.
class experiment {
public:
  /// Throws `input_error` for anything that would keep it from running. A machine whose size is not
  /// given is chosen to suit the model and `threads`.
  experiment(setting settings, const registry& types, std::size_t threads = core_count());
  /// For a run that is to be resumed from this file, whose keys may then have older defaults.
  experiment(setting settings, const registry& types, std::size_t threads,
             const std::optional<std::filesystem::path>& resumed);
  /// For `apply`. `settings` are those of the checkpoint, with the new rows as `data.test` and any
  /// `[machine]`.
  experiment(setting settings, const registry& types, std::size_t threads,
             const checkpoint& trained);
  experiment(const experiment&) = delete;
  experiment& operator=(const experiment&) = delete;
  ~experiment() = default;

  /// The observers of its `[[observer]]` tables join those of `options`. It closes them all.
  experiment_result run(run_options options = {}, const checkpoint_options& saving = {},
                        run_steerer* steerer = nullptr);
  /// Puts the new rows through the net of the checkpoint that it was made from. `sent` gets
  /// what that took.
  named_table apply(checkpoint trained, run_options options = {}, traffic* sent = nullptr);

  const std::string& kind() const { return kind_; }
  std::uint64_t seed() const { return seed_; }
  const setting& settings() const { return settings_; }
  /// The same, with every default that applies.
  setting settings_in_force() const { return keys_.in_force(); }
  const ganglion::timing& timing() const { return setup_.timing(); }
  const network& net() const { return net_; }
  const machine& hardware() const { return machine_; }
  const network_size& size() const { return size_; }
  std::vector<std::string> notes() const;
  model& driver() const { return *model_; }

private:
  friend class session;
  void read_keys();
  void load();
  /// Reads the checkpoint to resume, and the experiment again if that had older defaults.
  std::optional<checkpoint> adopt(const std::optional<std::filesystem::path>& resumed);
  void choose_machine();
  void check_observers() const;
  /// New observers from the tables. They join `options`.
  std::vector<std::unique_ptr<observer>> attach_observers(run_options& options) const;
  trainable_model& trainable() const;
  experiment_result take_result(host& net);

  setting settings_;
  const registry* types_;
  std::size_t threads_;
  std::uint64_t first_format_ = checkpoint_format;
  bool keeps_seeded_clock_ =
      false;  ///< For a run that began under it, whatever its machine is now.
  std::optional<std::pair<std::filesystem::path, checkpoint>>
      read_early_;  ///< Until it is resumed.
  parameters keys_{settings_};
  std::uint64_t seed_ = 0;
  model_setup setup_{keys_, *types_, seed_, false};
  std::string kind_;
  std::unique_ptr<model> model_;
  network net_;
  machine machine_;
  network_size size_;
  double load_seconds_ = 0;
};

/// One table's worth of a type's parameters.
struct parameter_group {
  std::string heading;
  std::vector<parameter_info> parameters;
};

/// The keys that a model reads, table by table.
std::vector<parameter_group> list_model_parameters(const registry& types, std::string_view kind);

}  // namespace ganglion
