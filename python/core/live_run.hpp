#pragma once

#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/session.hpp>

#include "observers.hpp"
#include "recordings.hpp"
#include "report/run_report.hpp"

namespace ganglion::frontend {

/// What a `ganglion.Simulation` holds.
class live_run {
public:
  /// By layer: the fields that keep their new values. See `session::take_over`.
  using new_fields = std::map<std::string, std::set<std::string>>;

  live_run(const py::object& request, const std::optional<std::string>& resumed, bool keeps_spikes,
           live_run* earlier, const new_fields& fresh);
  live_run(const live_run&) = delete;
  live_run& operator=(const live_run&) = delete;
  ~live_run();

  struct parts {
    registry types;
    std::string file;
    std::optional<experiment> trial;
    spike_list spikes;
    std::optional<run_report> report;
    recordings samples;
    std::optional<session> run;
    bool keeps_spikes = false;
    bool has_failed = false;

    simulation& net() { return run.value().simulation(); }
    unit_instance type_of(layer_id id);
    /// With the layer's main output if the text names no field.
    field_choice choose(const std::string& text);
    /// Returns how many steps it took.
    std::uint64_t advance(std::optional<std::uint64_t> steps, supervisor& control);
  };

  /// Calls `action(parts&)` without the GIL. Throws if the run has failed.
  void work(const std::function<void(parts&)>& action);
  /// For what takes no time. Both throw if it is closed, or is working.
  parts& idle();
  supervisor& control() { return watchers_->control(); }
  void close();

private:
  // In a fork's child, whose threads are gone, these are never destroyed.
  std::unique_ptr<python_watchers> watchers_;
  std::unique_ptr<parts> parts_;
  pid_t process_ = getpid();
};

void bind_live_run(py::module_& core);

}  // namespace ganglion::frontend
