#include <ganglion/experiment.hpp>

#include <fmt/format.h>

#include <cmath>

#include <ganglion/detail/memory.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

#include "experiment/checkpointer.hpp"
#include "network/wired_network.hpp"
#include "observers/observer_tables.hpp"
#include "partition/placing.hpp"
#include "partition/processes.hpp"
#include "simulation/checkpoint_contents.hpp"

namespace ganglion {

namespace {

/// With less work than this for each PE, a step's packets cost more than a second core gains.
constexpr double connections_per_pe_min = 16384;

/// A result under the simulated clock depends on the machine, so that may not depend on the cores.
constexpr std::size_t simulated_ring_pes = 4;

class stopwatch {
public:
  /// The seconds since the last call.
  double lap() {
    const auto start = std::exchange(last_, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(last_ - start).count();
  }

private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// Says which findings are infinite or no numbers.
std::vector<std::string> note_overflows(const findings& found) {
  std::vector<std::string> notes;
  constexpr auto cause =
      "the numbers outgrew a 32-bit float, so scale the data or lower the weights";
  for (const named_array& array : found.arrays) {
    const auto lost =
        std::ranges::count_if(array.values, [](float value) { return !std::isfinite(value); });
    if (lost > 0) {
      notes.push_back(fmt::format("'{}' has {} of infinity or NaN: {}", array.name,
                                  counted(lost, "value"), cause));
    }
  }
  for (const finding& each : found.results) {
    if (const auto* number = std::get_if<double>(&each.value);
        number != nullptr && !std::isfinite(*number)) {
      notes.push_back(fmt::format("'{}' is infinity or NaN: {}", each.name, cause));
    }
  }
  return notes;
}

/// A snapshot from which schedules start anew, as they do for a run's first step.
snapshot at_rest(snapshot saved) {
  saved.steps = 0;
  saved.clock.reset();
  for (auto& fields : saved.layers) {
    std::ranges::fill(fields[":ahead"].bytes, std::byte{0});
  }
  return saved;
}

/// A checkpoint keeps `run.clock`, but not the costs that the simulated clock needs.
void leave_the_clock_to_the_machine(setting& settings) {
  const setting* run = settings.find("run");
  const setting* clock = run != nullptr ? run->find("clock") : nullptr;
  if (clock != nullptr && clock->origin().source && clock->origin().source->is_foreign) {
    setting unclocked = *run;
    unclocked.erase("clock");
    settings.set("run", std::move(unclocked));
  }
}

std::optional<std::string> failure_of_closing(host& net) {
  try {
    net.close_observers();
    return std::nullopt;
  } catch (const run_error& error) {
    return error.what();
  }
}

const setting* read_kind(model_setup& setup) {
  return setup.table("model", "what to run").required("kind", "the model", "a model's name");
}

}  // namespace

experiment::experiment(setting settings, const registry& types, std::size_t threads)
    : experiment(std::move(settings), types, threads, std::nullopt) {}

experiment::experiment(setting settings, const registry& types, std::size_t threads,
                       const std::optional<std::filesystem::path>& resumed)
    : settings_(std::move(settings)), types_(&types), threads_(threads) {
  if (resumed) {
    const checkpoint& saved = read_early_.emplace(*resumed, open_checkpoint(*resumed)).second;
    keep_old_defaults(settings_, saved, types);
    first_format_ = saved.first_format;
    keeps_seeded_clock_ = !saved.is_simulated;
  }
  load();
}

void experiment::load() {
  read_keys();
  stopwatch watch;
  try {
    net_ = model_->describe();
  } catch (...) {
    rethrow_naming("the model " + excerpt(kind_));
  }
  load_seconds_ = watch.lap();
  choose_machine();
  check_observers();
}

std::optional<checkpoint> experiment::adopt(const std::optional<std::filesystem::path>& resumed) {
  if (!resumed) {
    return std::nullopt;
  }
  auto early = std::exchange(read_early_, std::nullopt);
  checkpoint saved =
      early && early->first == *resumed ? std::move(early->second) : open_checkpoint(*resumed);
  if (saved.experiment.find("seed") == nullptr) {
    throw input_error(fmt::format(
        "{}: it holds only a net, with no place in a run to resume from; give it to `load`, in a "
        "program or in the shell",
        resumed->string()));
  }
  keep_old_defaults(saved.experiment, saved, *types_);
  if (saved.first_format < first_format_ || (timing().is_simulated() && !saved.is_simulated)) {
    model_.reset();
    keeps_seeded_clock_ = !saved.is_simulated;
    keep_old_defaults(settings_, saved, *types_);
    first_format_ = saved.first_format;
    load();
  }
  return saved;
}

experiment::experiment(setting settings, const registry& types, std::size_t threads,
                       const checkpoint& trained)
    : settings_(std::move(settings)), types_(&types), threads_(threads) {
  keep_old_defaults(settings_, trained, types);
  leave_the_clock_to_the_machine(settings_);
  read_keys();
  trainable_model& learner = trainable();
  settings_.blame([&] {
    memo::give_back(trained.training, [&](memo& notes) { learner.remember_training(notes); });
  });
  net_ = learner.describe_trained();
  net_.reserve_lanes(trained.net.lanes);
  choose_machine();
}

trainable_model& experiment::trainable() const {
  auto* learner = dynamic_cast<trainable_model*>(model_.get());
  if (learner == nullptr) {
    settings_.refuse(fmt::format(
        "the model {} learns no rows, so it takes no new ones; {}", excerpt(kind_),
        "apply is for a model with [data], and a [[layer]] takes new rows as its series in a run"));
  }
  return *learner;
}

void experiment::choose_machine() {
  const registry& types = *types_;
  const auto measure_net = [&] {
    return setup_.table("model").source().blame([&] { return measure(net_, machine_, types); });
  };
  const network_size size = measure_net();
  const double suited =
      size.work_between_meetings.value_or(size.connections) / connections_per_pe_min;
  auto pes = static_cast<std::size_t>(
      std::clamp(suited, 1.0, static_cast<double>(threads_ * machine_.process_count())));
  if (setup_.timing().is_serial()) {
    pes = 1;  // Only one would work at a time.
  } else if (setup_.timing().runs_free()) {
    pes = std::max<std::size_t>(threads_, 2);  // One alone would have nobody to run ahead of.
  } else if (timing().is_simulated()) {
    pes = simulated_ring_pes;
  }
  std::optional<wired_network> wired;
  if (machine_.capacity.is_limited()) {
    setup_.table("machine").source().blame([&] {
      wired.emplace(net_, types, seed_, machine_.slots.has_value(), [](const schema&) {});
      const unit_loads loads(wired->schema(), wired->wirings(), machine_.capacity);
      pes = std::max(pes, std::min(loads.pes_needed(), pes_max));
    });
  }
  for (const layer& each : net_.layers()) {
    pes = std::max(pes, each.node ? index_of(*each.node) + 1 : 1);
  }
  machine_ = read_machine(setup_.table("machine"), types, pes, &net_);
  setup_.table("machine").source().blame([&] {
    require_pinned_nodes(net_, machine_);
    if (wired && !machine_.slots) {
      place(wired->schema(), wired->wirings(), machine_, seed_);
    }
  });
  size_ = measure_net();
}

void experiment::check_observers() const {
  if (const setting* tables = settings_.find("observer")) {
    check_observer_tables(*tables, settings_, net_, *machine_.nodes, *types_);
  }
}

std::vector<std::unique_ptr<observer>> experiment::attach_observers(run_options& options) const {
  options.is_simulated = timing().is_simulated();
  std::vector<std::unique_ptr<observer>> made;
  if (const setting* tables = settings_.find("observer")) {
    for (const setting& table : tables->as_list()) {
      made.push_back(make_observer(table, *types_));
    }
  }
  // First, so that they have seen a step before the caller's observers pause at it.
  std::ranges::transform(made, std::inserter(options.observers, options.observers.begin()),
                         [](const auto& each) { return each.get(); });
  return made;
}

std::vector<std::string> experiment::notes() const {
  std::vector<std::string> notes = model_->notes();
  if (machine_.costs && machine_.nodes->name() == "ring" &&
      settings_.find("machine")->find("pes") == nullptr) {
    notes.push_back(timing().is_simulated()
                        ? fmt::format("the result depends on the machine, which is taken to be a "
                                      "ring of {}; give machine.pes",
                                      counted(machine_.nodes->pe_count(), "PE"))
                        : "the ring's size, and so the simulated time, depends on this computer's "
                          "cores; give machine.pes");
  }
  return notes;
}

// Every key is checked before any file is read, so that a typo is reported at once.
void experiment::read_keys() {
  keys_ = parameters(settings_);
  seed_ = keys_.count("seed", "fixes every random choice", {.fallback = 1, .min = 0});
  setup_ = model_setup(keys_, *types_, seed_, false);
  const setting* kind = read_kind(setup_);
  if (kind == nullptr) {
    setup_.table("model").refuse("kind",
                                 "this key is missing; add a [model] table with a kind, and " +
                                     suggest("", types_->models.names()));
  }
  const auto& type = types_->models.named_by(*kind);
  kind_ = type.name;
  machine_ =
      read_machine(setup_.table("machine", "what to run it on"), *types_, simulated_ring_pes);
  if (machine_.costs && machine_.costs->gives_time() && !keeps_seeded_clock_) {
    setup_.note_that_costs_give_time();
  }
  model_ = type.make(setup_);
  keys_.optional("plugins", "shared libraries with more types", "a list of files");
  if (const setting* tables = keys_.optional("observer", "what watches the run", "tables")) {
    for (const setting& table : list_observer_tables(*tables)) {
      make_observer(keys_.within(table), *types_);
    }
  }
  keys_.finish();
  for (const auto& section : setup_.sections()) {
    section.keys->finish();
  }
  if (const setting* workers = setup_.table("machine").source().find("workers")) {
    workers->blame([&] { require_a_pe_for_each_process(machine_); });
  }
  if (machine_.costs && setup_.timing().clock == clock_kind::free) {
    setup_.table("machine").refuse(
        "cost",
        R"(the free clock does not replay, so it has no one cost; use clock = "simulated")");
  }
  if (const setting* controller = setup_.table("machine").source().find("controller")) {
    controller->blame([&] { require_fit_for_controllers(machine_, setup_.types(), timing()); });
  }
  if (timing().is_simulated()) {
    const setting* clock = setup_.table("run").source().find("clock");
    (clock != nullptr ? *clock : setup_.table("machine").source()).blame([&] {
      require_fit_for_simulated_clock(machine_, timing());
    });
  }
}

experiment_result experiment::take_result(host& net) {
  net.require_finite();
  experiment_result result{
      .digest = net.digest(),
      .steps = net.steps(),
      .is_reproducible = net.is_reproducible(),
      .actors = net.actors(),
      .traffic = net.traffic(),
      .slots = net.slots(),
      .staleness = size_.is_spiking ? std::nullopt : net.staleness(),  // Spikes are late instead.
      .timing = net.in_force(timing())};
  if (const auto* rule = std::get_if<placement_rule>(&machine_.placement);
      rule != nullptr && *rule == placement_rule::min_cut) {
    result.placement = list_owners(net.placement(), net_);
  }
  net.aside([&] { result.findings = model_->evaluate(net); });
  result.notes = note_overflows(result.findings);
  std::ranges::copy(result.findings.notes, std::back_inserter(result.notes));
  return result;
}

experiment_result experiment::run(run_options options, const checkpoint_options& saving,
                                  run_steerer* steerer) {
  stopwatch watch;
  std::optional<checkpoint> earlier = adopt(saving.resume);
  if (saving.file || saving.resume) {
    const double whole = size_.memory_bytes + 2 * sizeof(float) * size_.connections;
    require_memory(whole / static_cast<double>(machine_.process_count()),
                   "a checkpoint of this net", "run it without one, or in more processes");
  }
  checkpointer keeper(saving, settings_, *model_, timing(), std::move(earlier), first_format_);
  const double loading = load_seconds_ + watch.lap();
  const auto observers = attach_observers(options);
  host net(net_, machine_, *types_, seed_, std::move(options));
  keeper.set_up(net);
  const double building = watch.lap();
  experiment_result result;
  try {
    const bool is_complete = keeper.run(net, steerer);
    const double scoring_within_run = net.time_aside().count();
    const double running = watch.lap() - scoring_within_run;
    result = take_result(net);
    keeper.add_training();
    result.seconds = {loading, building, running, watch.lap() + scoring_within_run};
    result.resumed_after = keeper.resumed_after();
    result.is_complete = is_complete;
    if (result.resumed_after && result.timing.bound != timing().bound) {
      result.notes.push_back(fmt::format(
          "the bound has been changed to {}, so the settings alone do not give this result",
          result.timing.bound));
    }
  } catch (const interrupted&) {
    net.close_observers();
    throw;
  } catch (...) {
    failure_of_closing(net);  // The first failure is the one to tell.
    rethrow_naming("the model " + excerpt(kind_));
  }
  const std::optional<std::string> unwritten = failure_of_closing(net);
  if (keeper.failure() || unwritten) {
    throw unsaved_run(keeper.failure() ? *keeper.failure() : *unwritten, std::move(result));
  }
  return result;
}

named_table experiment::apply(checkpoint trained, run_options options, traffic* sent) {
  host net(net_, machine_, *types_, seed_, std::move(options));
  settings_.blame([&] { net.restore(at_rest(std::move(trained.net))); });
  named_table answers = trainable().apply(net);
  if (sent != nullptr) {
    *sent = net.traffic();
  }
  return answers;
}

std::vector<parameter_group> list_model_parameters(const registry& types, std::string_view kind) {
  const setting nothing;
  parameters keys(nothing);
  model_setup setup(keys, types, 1, true);
  types.models.at(kind).make(setup);
  std::vector<parameter_group> groups;
  for (const auto& section : setup.sections()) {
    groups.push_back({section.heading, section.keys->declared()});
  }
  return groups;
}

}  // namespace ganglion
