#include "shell/workbench.hpp"

#include <fmt/format.h>

#include <ganglion/control.hpp>
#include <ganglion/detail/wording.hpp>

#include "output/result.hpp"
#include "shell/layer_view.hpp"
#include "shell/node_view.hpp"

namespace ganglion::frontend {

workbench::workbench(const file_request& file, registry types, run_options options,
                     const std::optional<std::filesystem::path>& saved)
    : file_(file),
      types_(std::move(types)),
      trial_(read_experiment(file, types_), types_, options.threads, saved),
      program_(dynamic_cast<nil_program*>(&trial_.driver())) {
  print_notes(trial_.notes());
  options.observers.push_back(&printer_);
  options.should_stop = [this, others = std::move(options.should_stop)] {
    return is_halted_ || others();
  };
  session_.emplace(trial_, std::move(options), saved);
  view_ = program_ != nullptr ? view_nodes(net(), *program_) : view_layers(net(), types_);
  print(fmt::format("{}: {}; {}; {}\n", file.file, trial_.kind(), describe(trial_.size()),
                    describe(*trial_.hardware().nodes)));
  if (saved) {
    print_place();
  }
}

void workbench::begin() {
  if (program_ == nullptr && !session_->is_under_way() && !session_->has_ended()) {
    session_->advance(0);
    print_result_if_ended();
  }
}

workbench::~workbench() {
  is_halted_ = true;
  going_ = {};  // This waits for its thread.
  try {
    close_observers();
  } catch (const std::exception& error) {
    print_notes({error.what()});
  }
}

void workbench::print_place() {
  if (session_->is_under_way()) {
    print(fmt::format("the run has paused after step {}\n", with_commas(session_->steps())));
  } else if (session_->has_ended()) {
    print(fmt::format("the run has ended, after {}\n", counted(session_->steps(), "step")));
  } else {
    print(session_->has_failed() ? "the run has failed\n" : "the program has not begun\n");
  }
}

void workbench::print_result_if_ended() {
  if (session_->has_ended()) {
    const experiment_result result = session_->score();
    print_notes(result.notes);
    if (program_ == nullptr) {
      std::vector<fact> facts = summarise(trial_, result);
      std::erase_if(facts, [](const fact& line) { return line.name == "seconds"; });
      print(facts);
    }
  }
}

void workbench::require_more() const {
  if (session_->has_ended() || session_->has_failed()) {
    throw input_error(fmt::format("the run has {}; `load` starts it anew",
                                  session_->has_ended() ? "ended" : "failed"));
  }
}

void workbench::run(std::optional<std::uint64_t> steps) {
  require_more();
  session_->advance(steps);
  print_place();
  print_result_if_ended();
}

plan workbench::step_by_hand() {
  auto step = trial_.driver().relaxation_step();
  if (!step) {
    throw input_error(fmt::format(
        "the steps of the model {} need rows from its run, so its net cannot go on by itself",
        excerpt(trial_.kind())));
  }
  if (program_ != nullptr) {
    program_->prepare(net());
  }
  note_change();
  return std::move(*step);
}

void workbench::step(std::uint64_t steps) {
  if (session_->is_under_way()) {
    return run(steps);
  }
  net().repeat(step_by_hand(), steps);
  print(fmt::format("{} in {}\n", counted(net().last_updates(), "update"), counted(steps, "step")));
}

void workbench::micro_step(std::uint64_t units) {
  const plan step = step_by_hand();
  for (std::uint64_t done = 0; done < units; ++done) {
    net().micro_step(step);
  }
}

void workbench::to_fixpoint(std::uint64_t steps_max) {
  const plan step = step_by_hand();
  const std::uint64_t before = net().steps();
  std::string found = "still moving";
  if (program_ == nullptr) {
    const relaxation end = relax(net(), step, steps_max, until::fixpoint);
    found = end.course == course::fixpoint ? "a fixpoint" : found;
    found = end.course == course::cycle ? "a cycle of " + counted(end.period, "step") : found;
  } else {
    while (net().steps() - before < steps_max && net().repeat(step, 1) > 0 &&
           net().last_updates() > 0) {
    }
    found = net().last_updates() == 0 && steps_max > 0 ? "no guard is ready" : found;
  }
  print(fmt::format("{} after {}\n", found, counted(net().steps() - before, "step")));
}

void workbench::bound(std::optional<std::uint64_t> updates) {
  if (trial_.timing().mode != mode::bounded) {
    throw input_error(
        fmt::format("the mode is {}, which has no bound; load it with run.mode=bounded run.bound=0",
                    name_of(trial_.timing().mode)));
  }
  if (updates > bound_max) {
    throw input_error("a bound may be up to " + with_commas(bound_max));
  }
  if (updates) {
    session_->simulation().set_bound(static_cast<std::uint32_t>(*updates));
  }
  print(fmt::format("the bound is {}\n", with_commas(net().in_force(trial_.timing()).bound)));
}

void workbench::save(const std::filesystem::path& file) {
  const bool is_net_alone = program_ != nullptr && !session_->is_under_way();
  if (const auto note = is_net_alone ? program_->save(net(), file) : session_->save(file)) {
    print_note(*note);
  }
}

void workbench::go() {
  require_more();
  going_ = std::async(std::launch::async, [this] { session_->advance(); });
}

bool workbench::halt() {
  if (!going_.valid()) {
    return false;
  }
  is_halted_ = true;
  going_.wait();
  is_halted_ = false;
  going_.get();
  if (session_->has_ended()) {
    print_place();
    print_result_if_ended();
  }
  return session_->is_under_way();
}

}  // namespace ganglion::frontend
