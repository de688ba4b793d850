#pragma once

#include <deque>

#include "fields.hpp"
#include "supervisor.hpp"

namespace ganglion::frontend {

/// Keeps a run's spikes in memory.
class spike_list final : public observer {
public:
  bool wants_spikes() const override { return true; }
  void on_spikes(std::span<const spike_event> events) override {
    spikes_.insert(spikes_.end(), events.begin(), events.end());
  }

  /// Rows of step and unit id, or of step and member for one layer, from a step on.
  py::array rows(std::optional<layer_id> layer = {}, std::uint64_t first_step = 0) const;
  void clear() { spikes_ = {}; }

private:
  std::deque<spike_event> spikes_;
};

/// Calls the functions of a `ganglion.Observer`.
class python_observer final : public observer {
public:
  /// It keeps only a weak reference, so that a callback which holds the simulation makes no cycle
  /// that Python cannot see.
  python_observer(const py::object& callbacks, supervisor& control);

  std::uint64_t next_look(std::uint64_t earliest) const override;
  void on_look(run_view& run) override;

  bool wants_fires() const override { return given_.contains("on_fire"); }
  bool wants_hops() const override { return given_.contains("on_hop"); }
  bool wants_spikes() const override { return given_.contains("on_spikes"); }
  bool wants_curves() const override { return given_.contains("on_curve"); }

  void on_fire(const fire_event& event) override;
  void on_hop(const hop_event& event) override;
  void on_spikes(std::span<const spike_event> events) override;
  void on_curve(const curve_value& point) override;
  void on_text(std::string_view line) override;
  void on_progress(const progress& now) override;

private:
  /// Calls the method of that name with what `make_arguments` gives.
  void tell(const char* method, const std::function<py::tuple()>& make_arguments);

  supervisor* control_;
  py::weakref callbacks_;
  std::set<std::string, std::less<>> given_;
  std::uint64_t every_;
  std::chrono::steady_clock::time_point next_progress_;
};

/// A run's Python observers, and the supervisor that they call through.
class python_watchers {
public:
  /// From a `ganglion._settings.Request`.
  explicit python_watchers(const py::object& request);

  supervisor& control() { return control_; }
  run_options options();

private:
  supervisor control_;
  std::size_t threads_;
  std::list<python_observer> observers_;
};

void bind_observers(py::module_& core);

}  // namespace ganglion::frontend
