#pragma once

#include <atomic>
#include <future>

#include <ganglion/nil.hpp>
#include <ganglion/session.hpp>

#include "input/experiment_file.hpp"
#include "shell/view.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

/// An experiment or a program that the shell has loaded, and the ways to take it further.
class workbench {
public:
  /// Builds the net. With `saved`, its run stands where that checkpoint left it.
  workbench(const file_request& file, registry types, run_options options,
            const std::optional<std::filesystem::path>& saved = {});
  workbench(const workbench&) = delete;
  workbench& operator=(const workbench&) = delete;
  ~workbench();

  /// Takes a new experiment up to its first step. A NIL program does not begin.
  void begin();

  const file_request& file() const { return file_; }
  host& net() { return session_->net(); }
  frontend::view& view() { return *view_; }
  /// Null for an experiment of another model.
  nil_program* program() const { return program_; }
  void note_change() { session_->note_change(); }

  /// Throws if one could not write its file.
  void close_observers() { net().close_observers(); }

  /// Says where the run stands.
  void print_place();
  /// The model's run, to its end if no `steps` are given.
  void run(std::optional<std::uint64_t> steps);
  /// The model's run if it is under way, and else the net by itself.
  void step(std::uint64_t steps);
  void micro_step(std::uint64_t units);
  void to_fixpoint(std::uint64_t steps_max);
  void bound(std::optional<std::uint64_t> updates);
  void save(const std::filesystem::path& file);

  /// Goes on with the model's run in another thread. Nothing else may be called before `halt`.
  void go();
  /// Brings that to a pause, and returns whether there is more of it to run. Throws what it threw.
  bool halt();

private:
  plan step_by_hand();
  void require_more() const;
  void print_result_if_ended();

  file_request file_;
  registry types_;  ///< A copy, since each file may bring plug-ins of its own.
  experiment trial_;
  nil_program* program_;
  text_printer printer_;
  std::atomic<bool> is_halted_ = false;
  std::optional<session> session_;
  std::unique_ptr<frontend::view> view_;
  std::future<void> going_;
};

}  // namespace ganglion::frontend
