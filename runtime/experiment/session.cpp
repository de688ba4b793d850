#include <ganglion/session.hpp>

#include "experiment/checkpointer.hpp"
#include "simulation/snapshots.hpp"
#include "simulation/suspendable_run.hpp"

namespace ganglion {

session::session(experiment& trial, run_options options,
                 const std::optional<std::filesystem::path>& saved)
    : trial_(&trial) {
  require_seeded_clock(trial.settings(), trial.timing());
  const checkpoint_options resuming{.resume = saved};
  std::optional<checkpoint> earlier = trial.adopt(saved);
  checkpointer keeper(resuming, trial.settings(), trial.driver(), trial.timing(),
                      std::move(earlier), trial.first_format_);
  observers_ = trial.attach_observers(options);
  net_ = std::make_unique<host>(trial.net(), trial.hardware(), *trial.types_, trial.seed(),
                                std::move(options));
  place_ = keeper.set_up(*net_);
  has_ended_ = keeper.has_ended();
  steps_ = net_->steps();
}

session::session(session&& other) noexcept = default;
session::~session() = default;

void session::advance(std::optional<std::uint64_t> steps) {
  model& driver = trial_->driver();
  if (place_) {
    const auto list = [&driver](memo& notes) { driver.remember(notes); };
    net_->return_to(*std::exchange(place_, std::nullopt),
                    [list, kept = memo::taken_by(list)] { memo::give_back(kept, list); });
  } else if (!run_) {
    steps_ = net_->steps();
  }
  if (!run_) {
    run_ = std::make_unique<suspendable_run>(simulation(),
                                             [&driver, &net = *net_] { driver.run(net); });
  }
  try {
    has_ended_ = !run_->advance_to(steps ? std::optional(steps_ + *steps) : std::nullopt);
  } catch (...) {
    has_failed_ = true;
    run_.reset();
    throw;
  }
  steps_ = net_->steps();
  if (!has_ended_ && driver.must_leave_to_pause()) {
    place_ = run_->place();
  }
  if (has_ended_ || place_) {
    run_.reset();
  }
}

void session::note_change() {
  if (run_) {
    run_->reset_callbacks();
  } else if (place_) {
    place_->callbacks.clear();
  }
}

void session::take_over(session& earlier,
                        const std::function<bool(layer_id, std::string_view)>& is_new) {
  if (!trial_->size().is_spiking || !earlier.trial_->size().is_spiking || is_under_way() ||
      has_ended_) {
    throw input_error("only a spiking net that has not begun can go on from another");
  }
  simulation().restore(graft(earlier.simulation().save(), simulation().save(), is_new));
  steps_ = net_->steps();
}

experiment_result session::score() {
  model& driver = trial_->driver();
  const auto list = [&driver](memo& notes) { driver.remember(notes); };
  const memo_entries progress = memo::taken_by(list);
  // Scoring only reads a spiking net, whose synapses are slow to save.
  const auto before = trial_->size().is_spiking ? std::nullopt : std::optional(simulation().save());
  experiment_result result = trial_->take_result(*net_);
  result.is_complete = has_ended_;
  if (before) {
    simulation().restore(*before);
  }
  memo::give_back(progress, list);
  return result;
}

std::optional<std::string> session::save(const std::filesystem::path& file) {
  std::optional<std::string> note;
  const checkpoint_options saving{.file = file,
                                  .on_note = [&](const std::string& said) { note = said; }};
  if (!is_under_way() && !has_ended_) {
    throw input_error("the run has failed or not begun, so there is no place to resume it from");
  }
  checkpointer(saving, trial_->settings(), trial_->driver(), trial_->timing(), {},
               trial_->first_format_)
      .save(*net_, run_ ? run_->place() : place_);
  return note;
}

}  // namespace ganglion
