#include "experiment/checkpointer.hpp"

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "simulation/checkpoint_identity.hpp"
#include "simulation/simulation_parts.hpp"

namespace ganglion {

void require_seeded_clock(const setting& settings, const timing& pace) {
  if (pace.clock == clock_kind::free) {
    settings.find("run")->find("clock")->refuse(
        R"(the free clock has no moment between steps at which to stop or save; use "seeded" or "simulated")");
  }
}

checkpointer::checkpointer(const checkpoint_options& options, const setting& settings,
                           model& driver, const timing& pace, std::optional<checkpoint> earlier,
                           std::uint64_t first_format)
    : options_(&options),
      settings_(&settings),
      model_(&driver),
      earlier_(std::move(earlier)),
      latest_{.first_format = first_format, .is_simulated = pace.is_simulated()} {
  if (options.file || options.resume || options.stop_after) {
    require_seeded_clock(settings, pace);
  }
  if (!options.file && !options.resume) {
    return;
  }
  identify(latest_);
  if (options.resume) {
    resumed_after_ = earlier_->net.steps;
    check_earlier_run(pace);
    if (earlier_->is_simulated && !pace.is_simulated()) {
      blame_file([] {
        throw input_error(
            "it was saved under the simulated clock; give the same [machine], with its costs");
      });
    }
  }
  if (options.file) {
    writer_.emplace(*options.file);
  }
}

void checkpointer::identify(checkpoint& saved) const {
  saved.experiment = without_machine(*settings_);
  saved.files_hash = model_->hash_files();
}

class checkpointer::controls final : public run_controls {
public:
  controls(checkpointer& keeper, host& net, std::optional<bookmark> place)
      : keeper_(&keeper), net_(&net), place_(std::move(place)) {}

  void set_bound(std::uint32_t bound) override { net_->set_bound(bound); }

  std::filesystem::path save(const std::filesystem::path& file) override {
    const checkpoint& latest = keeper_->latest_;
    checkpoint saved{.first_format = latest.first_format,
                     .is_simulated = latest.is_simulated,
                     .last_call = latest.last_call};
    std::optional<checkpoint_writer> own;
    checkpoint_writer& writer = keeper_->writer_ ? *keeper_->writer_ : own.emplace(file);
    keeper_->identify(saved);
    std::filesystem::path chosen = keeper_->options_->file.value_or(file);
    keeper_->capture(saved, *net_, place_, chosen);
    keeper_->write(writer, saved);
    return chosen;
  }

private:
  checkpointer* keeper_;
  host* net_;
  std::optional<bookmark> place_;
};

void checkpointer::blame_file(const std::function<void()>& action) const {
  try {
    action();
  } catch (const input_error& error) {
    throw input_error(fmt::format("{}: {}", options_->resume->string(), error.what()));
  }
}

void checkpointer::reopen() {
  const std::uint64_t steps = earlier_->net.steps;
  bookmark& place =
      earlier_->place.emplace(earlier_->last_call.value_or(bookmark{0, steps, steps}));
  place.is_end = true;
  if (place.first_step + place.steps_done != steps) {  // It has been stepped by hand since.
    place.steps = place.steps_done = steps - place.first_step;
  }
}

void checkpointer::check_earlier_run(const timing& pace) {
  blame_file([&] {
    // Units stop running ahead near the end, and the simulated clock plans for that.
    const bool may_grow = !pace.lets_units_run_ahead() && !(pace.is_simulated() && earlier_->place);
    latest_.last_call = earlier_->last_call;
    if (require_same_experiment(*earlier_, latest_.experiment, latest_.files_hash,
                                may_grow ? model_->length_keys() : std::vector<std::string>()) &&
        !earlier_->place) {
      reopen();
    }
    if (options_->stop_after.value_or(UINT64_MAX) < *resumed_after_) {
      throw input_error(
          fmt::format("it was saved after step {}, so the run cannot stop after step {}; "
                      "steps count from the start of the experiment",
                      *resumed_after_, *options_->stop_after));
    }
  });
}

void checkpointer::give_progress_back() const {
  memo::give_back(earlier_->progress, [&](memo& notes) { model_->remember(notes); });
}

std::optional<bookmark> checkpointer::set_up(host& net) {
  if (!earlier_) {
    model_->initialise(net);
    return std::nullopt;
  }
  blame_file([&] {
    net.restore(std::exchange(earlier_->net, {}));
    give_progress_back();
  });
  if (earlier_->place && earlier_->place->is_end && net.ticks() == 0) {
    earlier_->place.reset();  // Nothing has run, so there is nothing to pass over.
    starts_anew_ = true;
  }
  return earlier_->place;
}

void checkpointer::keep_failure(const std::function<void()>& saving) {
  try {
    if (!failure_) {
      saving();
    }
  } catch (const run_error& error) {
    failure_ = error.what();
  }
}

bool checkpointer::run(host& net, run_steerer* steerer) {
  if (earlier_ && earlier_->place) {
    net.return_to(*earlier_->place, [this] { give_progress_back(); });
  }
  save_points points{.every = options_->every, .last_step = options_->stop_after};
  if (options_->file) {
    points.save = [&](const bookmark& place) {
      save(net, place);
      if (net.steps() != options_->stop_after) {
        latest_.net = {};  // Only the last may be written again.
      }
    };
  }
  const auto give_turn = [&](std::optional<bookmark> place) {
    controls wheel(*this, net, std::move(place));
    steerer->take_turn(wheel);
  };
  if (steerer != nullptr) {
    points.wants_visit = [steerer] { return steerer->wants_turn(); };
    points.visit = give_turn;
  }
  net.set_save_points(std::move(points));
  bool is_complete = true;
  try {
    if (!has_ended()) {
      model_->run(net);
    }
    is_complete = !net.has_stopped();
  } catch (const reached_last_step&) {
    is_complete = false;
  } catch (const input_error&) {
    if (net.is_catching_up()) {
      blame_file([] { throw; });
    }
    throw;
  }
  if (net.is_catching_up()) {
    blame_file([] { throw input_error("the model's run does not come to where it was saved"); });
  }
  net.set_save_points({});
  if (is_complete && steerer != nullptr && steerer->wants_turn()) {
    give_turn(std::nullopt);
  }
  if (is_complete && options_->file) {
    keep_failure([&] { save(net, std::nullopt); });
  }
  return is_complete;
}

memo_entries checkpointer::training() const {
  auto* learner = dynamic_cast<trainable_model*>(model_);
  return learner == nullptr
             ? memo_entries()
             : memo::taken_by([&](memo& notes) { learner->remember_training(notes); });
}

void checkpointer::capture(checkpoint& saved, host& net, std::optional<bookmark> place,
                           const std::filesystem::path& file) const {
  net.require_finite();  // The last good checkpoint is worth more.
  std::error_code writing_tells;
  const auto folder = weakly_canonical(file, writing_tells).parent_path();
  saved.net = simulation_parts::of(net.simulation()).save(folder);
  if (place) {
    saved.net.steps = place->first_step + place->steps_done;  // Less any that were taken by hand.
  }
  if (place && place->is_end) {  // It has yet to go on.
    place->is_end = false;
  }
  if (place || net.last_call()) {
    saved.last_call = place ? std::nullopt : net.last_call();
  }
  saved.place = std::move(place);
  saved.progress = memo::taken_by([&](memo& notes) { model_->remember(notes); });
  saved.training = training();
}

void checkpointer::save(host& net, std::optional<bookmark> place) {
  capture(latest_, net, std::move(place), options_->file.value());
  write(writer_.value(), latest_);
}

void checkpointer::write(checkpoint_writer& writer, const checkpoint& saved) const {
  if (const auto note = writer.write(saved); note && options_->on_note) {
    options_->on_note(*note);
  }
}

void checkpointer::add_training() {
  if (memo_entries learnt = options_->file ? training() : memo_entries();
      learnt != latest_.training) {
    latest_.training = std::move(learnt);
    keep_failure([&] { write(writer_.value(), latest_); });
  }
}

}  // namespace ganglion
