#include <ganglion/session.hpp>

#include "experiment/checkpointer.hpp"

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
  has_ended_ = saved && !place_;
  steps_ = net_->steps();
}

void session::advance(std::optional<std::uint64_t> steps) {
  model& driver = trial_->driver();
  const auto list = [&](memo& notes) { driver.remember(notes); };
  if (place_) {
    net_->return_to(*std::exchange(place_, std::nullopt),
                    [list, kept = memo::taken_by(list)] { memo::give_back(kept, list); });
  } else {
    steps_ = net_->steps();
  }
  // Leaving by an exception, the model does nothing more to the net or to itself.
  const auto leave = [&](const bookmark& place) {
    place_ = place;
    throw reached_last_step("the run has paused");
  };
  net_->set_save_points({leave, 0, steps ? std::optional(steps_ + *steps) : std::nullopt});
  try {
    driver.run(*net_);
  } catch (const reached_last_step&) {
    // It has left a bookmark.
  } catch (...) {
    has_failed_ = true;
    net_->set_save_points({});
    throw;
  }
  net_->set_save_points({});
  has_ended_ = !place_;
  steps_ = net_->steps();
}

void session::note_change() {
  if (place_) {
    place_->callbacks.clear();
  }
}

experiment_result session::score() {
  const snapshot before = net_->save();
  experiment_result result = trial_->take_result(*net_);
  net_->restore(before);
  return result;
}

std::optional<std::string> session::save(const std::filesystem::path& file) {
  std::optional<std::string> note;
  const checkpoint_options saving{.file = file,
                                  .on_note = [&](const std::string& said) { note = said; }};
  if (!place_ && !has_ended_) {
    throw input_error("the run has failed or not begun, so there is no place to resume it from");
  }
  checkpointer(saving, trial_->settings(), trial_->driver(), trial_->timing(), {},
               trial_->first_format_)
      .save(*net_, place_);
  return note;
}

}  // namespace ganglion
