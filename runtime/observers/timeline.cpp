#include <fmt/format.h>

#include <ganglion/file_observer.hpp>
#include <ganglion/io/json_text.hpp>

#include "builtin_types.hpp"
#include "observers/filters.hpp"

namespace ganglion {

namespace {

/// What each PE did when, in the array form of Chrome's Trace Event Format. A PE is a thread there.
class timeline_observer final : public event_writer {
public:
  explicit timeline_observer(const observer_setup& setup)
      : event_writer(setup.keys, "for Perfetto or chrome://tracing", std::string(opening)) {}

  void on_start(run_view& run) override {
    event_writer::on_start(run);
    origin_ = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
    file().write(fmt::format("{}{}}}}}", opening, json_text(run.nodes().name())));
    name_threads(real_time);
    file().set_tail("]\n");
  }

  bool wants_work() const override { return is_within_window(); }

  void on_work(const work_event& event) override {
    if (!holds_node(event.pe)) {
      return;
    }
    if (event.is_simulated && !std::exchange(has_simulated_time_, true)) {
      add(simulated_time,
          fmt::format(R"("ph": "M", "name": "process_name", "args": {{"name": {}}})",
                      json_text(run().nodes().name() + ", in simulated time")));
      name_threads(simulated_time);
    }
    std::string name = run().net().at(event.layer).name;
    if (event.process != work_event::any_process) {
      name += ": " + run().definition(event.layer).processes[event.process]->name;
    }
    add_span(event, "units", name, event.began, event.posted);
    add_span(event, "sites", "sites learn", event.posted, event.obeyed);
    add_span(event, "waiting", "wait", event.obeyed, event.ended);
  }

private:
  // Each kind of time is a process of its own there.
  static constexpr int real_time = 1;
  static constexpr int simulated_time = 2;
  static constexpr std::string_view opening =
      R"([{"pid": 1, "ph": "M", "name": "process_name", "args": {"name": )";

  /// Perfetto takes thread 0 for the idle one.
  static std::size_t thread_of(node_id pe) { return index_of(pe) + 1; }

  void add(int process, std::string_view fields) {
    file().write(fmt::format(",\n{{\"pid\": {}, {}}}", process, fields));
  }

  void name_threads(int process) {
    for (const node_id pe : run().nodes().working_pes()) {
      if (holds_node(pe)) {
        add(process,
            fmt::format(R"("ph": "M", "name": "thread_name", "tid": {}, "args": {{"name": "{}"}})",
                        thread_of(pe), run().nodes().label(pe)));
      }
    }
  }

  void add_span(const work_event& event, std::string_view category, std::string_view name,
                std::int64_t start, std::int64_t end) {
    const auto microseconds = [](std::int64_t time) { return static_cast<double>(time) / 1000; };
    if (end > start) {
      add(event.is_simulated ? simulated_time : real_time,
          fmt::format(R"("ph": "X", "tid": {}, "cat": "{}", "name": {}, "ts": {:.3f}, )"
                      R"("dur": {:.3f}, "args": {{"tick": {}, "updates": {}}})",
                      thread_of(event.pe), category, json_text(name),
                      microseconds(start - (event.is_simulated ? 0 : origin_)),
                      microseconds(end - start), event.tick, event.updates));
    }
  }

  std::int64_t origin_ = 0;
  bool has_simulated_time_ = false;
};

}  // namespace

void add_timeline_observer(registry& types) {
  types.observers.add<timeline_observer>("timeline",
                                         "When each PE worked and waited, for Perfetto");
}

}  // namespace ganglion
