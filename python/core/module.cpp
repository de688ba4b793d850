// ganglion._core. The package around it checks the arguments, and has the documents.

#include <ganglion/cluster.hpp>
#include <ganglion/models.hpp>
#include <ganglion/plugin.hpp>
#include <ganglion/version.hpp>

#include "jobs/applying.hpp"
#include "jobs/machine_survey.hpp"
#include "jobs/run_job.hpp"
#include "jobs/sweep_run.hpp"
#include "live_run.hpp"
#include "output/traffic.hpp"

namespace ganglion::frontend {

namespace {

using maybe_path = std::optional<std::string>;

/// What each call that takes a request starts from.
struct opened_request {
  explicit opened_request(const py::object& request)
      : watchers(request), asked(to_request(request, types)) {}

  registry types = builtin_registry();
  python_watchers watchers;
  file_request asked;
  run_options options = watchers.options();

  void work(const std::function<void()>& action) { watchers.control().work(action); }
};

py::dict run_whole(const py::object& request, const py::function& on_notes, const maybe_path& out,
                   const maybe_path& checkpoint, std::uint64_t every,
                   std::optional<std::uint64_t> stop_after, const maybe_path& resumed,
                   bool keeps_spikes) {
  opened_request call(request);
  std::optional<experiment> trial;
  call.work([&] {
    trial.emplace(read_experiment(call.asked, call.types), call.types, call.options.threads,
                  resumed);
  });
  on_notes(to_python(trial.value().notes()));
  spike_list spikes;
  keeps_spikes &= trial.value().size().is_spiking;
  if (keeps_spikes) {
    call.options.observers.push_back(&spikes);
  }
  experiment_result result;
  json report;
  std::optional<std::string> failure;
  call.work([&] {
    std::vector<std::string> notes;
    run_job job(trial.value(), call.asked,
                {out,
                 std::nullopt,
                 {checkpoint, every, stop_after, resumed,
                  [&](const std::string& note) { notes.push_back(note); }}},
                true);
    result = job.run(call.options);
    job.save(result, notes);
    std::ranges::move(notes, std::back_inserter(result.notes));
    report = job.report(result);
    failure = job.failure();
  });
  py::dict all = describe_result(report, trial.value(), result);
  if (keeps_spikes) {
    all["arrays"]["spikes"] = spikes.rows();
  }
  if (failure) {
    all["failure"] = to_python(*failure);
  }
  return all;
}

py::tuple run_sweep(const py::object& request, const py::dict& varied, const maybe_path& out) {
  opened_request call(request);
  const std::vector<setting> axes = to_changes(varied, "vary", call.asked.file);
  // They hear of the points, and not of each one's steps.
  const std::vector<observer*> watchers = std::exchange(call.options.observers, {});
  std::string points;
  std::vector<std::string> notes;
  call.work([&] {
    const sweep_plan plan(call.asked, {}, call.types, axes);
    sweep_run sweep(plan, call.types, call.asked, {}, out);
    sweep.run(call.options, [&](const progress& now) {
      std::ranges::for_each(watchers, [&](observer* each) { each->on_progress(now); });
    });
    sweep.save();
    if (sweep.loss()) {
      throw run_error(*sweep.loss());
    }
    points = as_text(sweep.table().as_json());
    notes = sweep.notes();
    if (const auto failure = sweep.failure()) {
      notes.push_back(*failure);
    }
  });
  return py::make_tuple(to_python(points), to_python(notes));
}

py::tuple run_apply(const py::object& request, const std::string& checkpoint,
                    const py::object& rows) {
  opened_request call(request);
  const setting given = to_setting(rows, {nullptr, 0, "rows"});
  applied_rows found;
  std::string figures;
  call.work([&] {
    found = apply_checkpoint(checkpoint, given, call.asked.changes, call.types, call.options);
    figures =
        as_text({{"rows", table_json(found.answers)}, {"traffic", traffic_json(found.traffic)}});
  });
  return py::make_tuple(to_python(figures), to_python(found.notes));
}

py::tuple run_survey(const py::object& request, std::vector<std::string> route_ends,
                     std::optional<std::string> pattern, std::optional<std::uint64_t> bytes) {
  if (!route_ends.empty() && route_ends.size() != 2) {
    throw input_error("a route has two ends");
  }
  opened_request call(request);
  machine_survey found;
  std::vector<std::string> notes;
  call.work([&] {
    const setting settings = read_untrusted_experiment(
        call.asked, call.types, [&](const std::string& note) { notes.push_back(note); });
    found =
        survey_machine(settings, {std::move(route_ends), std::move(pattern), bytes}, call.types);
  });
  return py::make_tuple(to_python(as_text(found.figures)), to_python(as_lines(found.facts)),
                        to_python(notes));
}

/// Python decides when it ends.
struct held_cluster {
  std::optional<cluster> ranks{std::in_place};
  registry types = builtin_registry();
};

void bind_cluster(py::module_& core) {
  py::class_<held_cluster>(core, "Cluster")
      .def(py::init())
      .def("rank", [](held_cluster& own) { return own.ranks.value().rank(); })
      .def("core_share", [](held_cluster& own) { return own.ranks.value().core_share(); })
      .def("leave", [](held_cluster& own) { own.ranks.reset(); })
      .def("load_plugin",
           [](held_cluster& own, const std::string& file) { load_plugin(own.types, file); })
      .def("serve", [](held_cluster& own, std::size_t threads) {
        const py::gil_scoped_release others_may_run;
        own.ranks.value().serve(own.types, threads);
      });
}

void raise_as(const char* type, const std::exception& error) {
  PyErr_SetObject(py::module_::import("ganglion.errors").attr(type).ptr(),
                  to_python(error.what()).ptr());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const input_error& error) {
    raise_as("InputError", error);
  } catch (const run_error& error) {
    raise_as("RunError", error);
  } catch (const interrupted& error) {
    raise_as("RunError", error);
  } catch (const std::system_error& error) {
    raise_as("RunError", error);
  }
}

void bind_all(py::module_& core) {
  py::register_local_exception_translator(translate);
  core.attr("version") = GANGLION_VERSION;
  bind_values(core);
  bind_observers(core);
  bind_live_run(core);
  bind_cluster(core);
  core.def("run", run_whole);
  core.def("sweep", run_sweep);
  core.def("apply", run_apply);
  core.def("survey", run_survey);
  core.def("stop_all", supervisor::stop_all);
}

}  // namespace

}  // namespace ganglion::frontend

PYBIND11_MODULE(_core, core) {
  ganglion::frontend::bind_all(core);
}
