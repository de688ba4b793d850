#include "observers.hpp"

#include <ganglion/cluster.hpp>

#include "output/traffic.hpp"

namespace ganglion::frontend {

namespace {

/// What an `on_step` is given. Python may keep it, but it works only during that call.
class step_view {
public:
  explicit step_view(run_view& run) : run_(&run) {}

  void end() { run_ = nullptr; }

  // It keeps the GIL, so no other thread can come between the check and the use.
  run_view& run() const {
    if (run_ == nullptr) {
      throw input_error("a view works only during the call that it was given to");
    }
    return *run_;
  }

  py::tuple read(const std::string& text) const {
    field_choice chosen = choose_field(run().net(), text);
    if (chosen.field.empty()) {
      chosen.field = run().definition(chosen.layer).main_output().value_or("");
    }
    field_values rows = run().gather(chosen.layer, chosen.field);
    const py::tuple choice = describe_choice(run().net(), chosen);
    return py::make_tuple(to_python(std::move(rows), text), choice);
  }

private:
  run_view* run_;
};

}  // namespace

py::array spike_list::rows(std::optional<layer_id> layer, std::uint64_t first_step) const {
  std::vector<std::int64_t> cells;
  for (auto each = std::ranges::lower_bound(spikes_, first_step, {}, &spike_event::step);
       each != spikes_.end(); ++each) {
    if (!layer || each->layer == layer) {
      cells.push_back(static_cast<std::int64_t>(each->step));
      cells.push_back(layer ? each->member : static_cast<std::uint32_t>(each->unit));
    }
  }
  const std::size_t count = cells.size() / 2;
  return take_array(std::move(cells), {count, 2});
}

python_observer::python_observer(const py::object& callbacks, supervisor& control)
    : control_(&control),
      callbacks_(callbacks, py::handle()),
      every_(std::max<std::uint64_t>(callbacks.attr("every").cast<std::uint64_t>(), 1)) {
  for (const char* name :
       {"on_step", "on_fire", "on_hop", "on_spikes", "on_curve", "on_text", "on_progress"}) {
    if (!callbacks.attr(name).is_none()) {
      given_.insert(name);
    }
  }
}

void python_observer::tell(const char* method, const std::function<py::tuple()>& make_arguments) {
  if (given_.contains(method)) {
    control_->call_python([&] {
      if (const py::object callbacks = callbacks_(); !callbacks.is_none()) {
        callbacks.attr("_tell")(method, *make_arguments());
      }
    });
  }
}

std::uint64_t python_observer::next_look(std::uint64_t earliest) const {
  return given_.contains("on_step")
             ? (std::max<std::uint64_t>(earliest, 1) - 1) / every_ * every_ + every_
             : never;
}

void python_observer::on_look(run_view& run) {
  if (!run.holds_every_unit_at_its_step()) {
    return;
  }
  const auto view = std::make_shared<step_view>(run);
  tell("on_step", [&] { return py::make_tuple(view); });
  const py::gil_scoped_acquire held;
  view->end();
}

void python_observer::on_fire(const fire_event& event) {
  tell("on_fire", [&] { return py::make_tuple(as_json_line(event)); });
}

void python_observer::on_hop(const hop_event& event) {
  tell("on_hop", [&] { return py::make_tuple(as_json_line(event)); });
}

void python_observer::on_spikes(std::span<const spike_event> events) {
  spike_list some;
  some.on_spikes(events);
  tell("on_spikes", [&] { return py::make_tuple(some.rows()); });
}

void python_observer::on_curve(const curve_value& point) {
  tell("on_curve", [&] { return py::make_tuple(to_python(point.name), point.step, point.value); });
}

void python_observer::on_text(std::string_view line) {
  tell("on_text", [&] { return py::make_tuple(to_python(line)); });
}

void python_observer::on_progress(const progress& now) {
  if (const auto time = std::chrono::steady_clock::now(); time > next_progress_) {
    next_progress_ = time + std::chrono::milliseconds(200);
    tell("on_progress", [&] {
      return py::make_tuple(to_python(now.activity), now.steps_done, now.steps_planned);
    });
  }
}

python_watchers::python_watchers(const py::object& request)
    : threads_(request.attr("threads").cast<std::optional<std::size_t>>().value_or(
          cluster::joined() != nullptr ? cluster::joined()->core_share() : core_count())) {
  for (const py::handle each : request.attr("observers")) {
    observers_.emplace_back(py::reinterpret_borrow<py::object>(each), control_);
  }
}

run_options python_watchers::options() {
  run_options made{.threads = threads_, .should_stop = [this] { return control_.should_stop(); }};
  for (python_observer& each : observers_) {
    made.observers.push_back(&each);
  }
  return made;
}

void bind_observers(py::module_& core) {
  py::class_<step_view, std::shared_ptr<step_view>>(core, "View")
      .def("read", &step_view::read)
      .def("steps", [](const step_view& view) { return view.run().steps(); })
      .def("time", [](const step_view& view) { return view.run().simulated_time(); })
      .def("traffic",
           [](const step_view& view) { return as_text(traffic_json(view.run().traffic())); });
}

}  // namespace ganglion::frontend
