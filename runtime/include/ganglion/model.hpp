#pragma once

#include <list>

#include <ganglion/detail/selection.hpp>
#include <ganglion/findings.hpp>
#include <ganglion/host.hpp>

namespace ganglion {

/// The timings that a model has a use for.
struct timing_choices {
  std::vector<mode> modes;  ///< The first is the default.
  bool takes_free_clock = false;
};

/// A model's way into the tables of its experiment.
class model_setup {
public:
  struct section {
    std::string heading;  ///< Such as "[data]".
    parameters* keys;
  };

  /// With `listing`, each repeated table appears once, empty, so that its keys get declared.
  model_setup(parameters& experiment, const registry& types, std::uint64_t seed, bool listing);

  /// The reader of a table such as `[model]` or `[data]`. Asking twice gives the same one.
  parameters& table(std::string_view name, std::string_view help = {});
  /// A reader for each table such as `[[layer]]`.
  std::vector<parameters*> tables(std::string_view name, std::string_view help, bool required);
  /// The same, for tables within `parent`, such as `[[layer.site]]`. `heading` is what they go by.
  std::vector<parameters*> tables(parameters& parent, std::string_view heading,
                                  std::string_view help, bool required);
  /// Reads `mode`, `bound` and `clock` from `[run]`, and refuses what the model does not take.
  ganglion::timing read_timing(const timing_choices& choices);
  /// Call it before `read_timing`. Units that run ahead then do so under the simulated clock.
  void note_that_costs_give_time() { costs_give_time_ = true; }
  /// What `read_timing` gave.
  const ganglion::timing& timing() const { return timing_; }

  /// Whether the experiment has such a table.
  bool has(std::string_view name) const { return experiment_->has(name); }
  const registry& types() const { return *types_; }
  std::uint64_t seed() const { return seed_; }
  const std::list<section>& sections() const { return sections_; }

private:
  void read_clock(const timing_choices& choices);

  parameters* experiment_;
  const registry* types_;
  std::uint64_t seed_;
  bool listing_;
  bool costs_give_time_ = false;
  std::list<setting> stand_ins_;  ///< Empty tables, for listing.
  std::list<section> sections_;
  ganglion::timing timing_;
};

/// Turns an experiment into a network, drives it, and scores it.
///
/// Its constructor takes a `model_setup&` and only reads keys, since it also runs to list them. The
/// settings and their readers outlive the model. The functions below are then called in order.
class model {
public:
  virtual ~model() = default;

  /// Reads the files and describes the net. Whatever is wrong with the input is refused here.
  virtual network describe() = 0;
  /// What the user should know about how the input was read.
  virtual std::vector<std::string> notes() const { return {}; }
  /// Sets initial values that the description does not hold.
  virtual void initialise(host& /*net*/) {}
  virtual void run(host& net) = 0;
  /// Runs aside, after the digest is taken.
  virtual findings evaluate(host& net) = 0;
  /// Figures of the net as it stands, for the live page. It is called within a look, while `run`
  /// is.
  virtual std::vector<titled_figure> preview(run_view& /*run*/) const { return {}; }

  /// A step that needs nothing from the host, if the net has one. A shell relaxes the net with it.
  virtual std::optional<plan> relaxation_step() const { return std::nullopt; }
  /// Whether what it says through the host is its result, which no summary should be mixed with.
  virtual bool prints_its_result() const { return false; }

  /// Files that it has read besides those which its settings name. No output replaces one.
  virtual std::vector<std::filesystem::path> other_inputs() const { return {}; }

  /// The projections of each `[[connect]]` table, if it has those.
  virtual std::vector<index_range> connect_tables() const { return {}; }

  // For checkpoints. The net's own state needs no code, and nor does the place in `run`: see
  // `host::return_to`.

  /// Lists the members that `run` fills from the net's answers. They are given back before a
  /// resumed `run`, and again when it has caught up.
  virtual void remember(memo& /*notes*/) {}
  /// A `session` pauses `run` by suspending it. If other calls work on what `run` is using, say so
  /// here: `run` is then left by an exception, and called again as for a checkpoint.
  virtual bool must_leave_to_pause() const { return false; }
  /// Keys, such as "model.epochs", that a resumed run may raise. Each must leave the steps that it
  /// has taken as they were, so no schedule may depend on it.
  virtual std::vector<std::string> length_keys() const { return {}; }
  /// A hash of what `describe` read from files. With it, a run resumes only from the same data,
  /// wherever that lies. Without it, the files must have the same names.
  virtual std::optional<std::uint64_t> hash_files() const { return std::nullopt; }
};

/// A model that can put new rows through the net that it has trained. For that it is made from its
/// checkpoint's settings, with the new rows as `data.test`, and gets these three calls in order.
class trainable_model : public model {
public:
  /// Lists what it needs for that besides the net. It is saved again after `evaluate`.
  virtual void remember_training(memo& notes) = 0;
  /// Like `describe`, but reads only the new rows.
  virtual network describe_trained() = 0;
  /// A row of answers for each.
  virtual named_table apply(host& net) = 0;
};

}  // namespace ganglion
