#include <fmt/format.h>

#include <cstring>

#include <ganglion/detail/wording.hpp>

#include "model_types.hpp"
#include "network/net_tables.hpp"
#include "spiking/plastic_weights.hpp"
#include "spiking/potential_probe.hpp"
#include "spiking/spiking_types.hpp"

namespace ganglion {

namespace {

/// `parameters::real` would round it to a float.
double read_milliseconds(parameters& keys, std::string_view name, std::string_view help,
                         const real_rule& rule) {
  const setting* given = keys.optional(name, fmt::format("{}, in ms", help), describe(rule),
                                       fmt::to_string(rule.fallback.value()));
  const double ms = given != nullptr ? given->as_real() : rule.fallback.value();
  if (ms < rule.min.value() || ms > rule.max.value()) {
    keys.refuse(name, fmt::format("this is {} ms, but must be from {:g} to {:g} ms", ms, *rule.min,
                                  *rule.max));
  }
  return ms;
}

timing read_spiking_timing(model_setup& setup) {
  timing pace = setup.read_timing({{mode::synchronous, mode::bounded, mode::asynchronous}});
  parameters& keys = setup.table("run");
  if (pace.lets_units_run_ahead() && !pace.is_simulated()) {
    keys.refuse(
        "mode",
        "neurons get out of step only under the simulated clock; give [machine.cost] some times");
  }
  enum class lateness { deliver, drop };
  pace.drops_late_spikes =
      keys.choice<lateness>(
          "late", "under the simulated clock: what becomes of a spike that comes too late",
          {"deliver", "drop"}) == lateness::drop;
  constexpr real_rule paces{.min = 0, .max = 1e6};
  if (const setting* given = keys.optional(
          "pace", "under the simulated clock: the least seconds from one step to the next",
          describe(paces), "0")) {
    pace.pace = given->as_real(paces);
    if (pace.pace > 0 && !pace.is_simulated()) {
      given->refuse(
          R"(this needs the simulated clock; give mode = "asynchronous", or clock = "simulated")");
    }
  }
  return pace;
}

std::vector<named_table::cell> count_each(host& net, layer_id id) {
  const field_values rows = net.gather(id, ":spikes");
  std::vector<named_table::cell> counts;
  for (const std::size_t start : std::span(rows.row_starts).first(rows.row_starts.size() - 1)) {
    std::int64_t count = 0;  // It starts the row.
    std::memcpy(&count, &rows.bytes[start], sizeof(count));
    counts.emplace_back(count);
  }
  return counts;
}

/// A net of spiking neurons that `[[layer]]` and `[[connect]]` tables describe.
class spiking_model final : public model {
public:
  explicit spiking_model(model_setup& setup)
      : types_(&setup.types()),
        probe_(setup.table("model")),
        dt_(read_milliseconds(setup.table("run"), "dt", "the step",
                              {.fallback = 0.1, .min = 1e-6, .max = 1000})),
        steps_(static_cast<std::uint64_t>(in_steps(
            read_milliseconds(setup.table("run"), "duration", "of the run",
                              {.fallback = 1000, .min = 0, .max = spiking_steps_max * dt_}),
            dt_))),
        timing_(read_spiking_timing(setup)),
        tables_(setup, spiking_context{dt_, setup.seed(), types_}) {}

  network describe() override {
    built_ = tables_.build();
    built_.net.set_time_step(dt_);
    probe_.choose(built_, *types_, steps_);
    return built_.net;
  }

  std::vector<std::string> notes() const override { return built_.notes; }

  void run(host& net) override {
    plan step = update_all(built_.net, timing_);
    if (probe_.is_wanted()) {
      step.until = [&] {
        probe_.look(net);
        return false;
      };
    }
    // One that has taken over from another starts at its step.
    const std::uint64_t left = steps_ - std::min(steps_, net.steps());
    net.announce("running", left);
    net.repeat(step, left);
  }

  findings evaluate(host& net) override {
    const spike_counts counts = net.simulation().count_spikes();
    const double seconds = static_cast<double>(net.steps()) * dt_ / 1000;
    named_numbers rates;
    std::uint64_t spikes = 0;
    for (std::size_t index = 0; index < counts.by_layer.size(); ++index) {
      const layer& own = net.net().layers()[index];
      const double neuron_seconds = seconds * static_cast<double>(own.unit_count());
      rates.emplace_back(
          own.name,
          neuron_seconds > 0 ? static_cast<double>(counts.by_layer[index]) / neuron_seconds : 0);
      spikes += counts.by_layer[index];
    }
    findings found{{{"spikes", static_cast<std::int64_t>(spikes)},
                    {"rates", std::move(rates)},
                    {"synaptic_events", static_cast<std::int64_t>(counts.synaptic_events)}},
                   gather_plastic_weights(net, built_)};
    if (named_table named =
            list_named_units(net.net(), "spikes", [&](layer_id id) { return count_each(net, id); });
        !named.rows.empty()) {
      found.tables.push_back(std::move(named));
    }
    if (timing_.is_simulated()) {
      found.results.push_back({"late_spikes", static_cast<std::int64_t>(counts.late)});
      found.results.push_back({"max_lead", static_cast<std::int64_t>(net.lead_max())});
    }
    if (!found.arrays.empty()) {
      found.figures.push_back(draw_weight_spread(found.arrays));
    }
    if (probe_.is_wanted()) {
      found.figures.push_back(probe_.draw(net.net()));
    }
    return found;
  }

  std::optional<plan> relaxation_step() const override { return update_all(built_.net, timing_); }
  std::vector<index_range> connect_tables() const override { return built_.projections_by_table; }
  std::vector<std::string> length_keys() const override { return {"run.duration"}; }
  void remember(memo& notes) override { probe_.remember(notes); }
  std::optional<std::uint64_t> hash_files() const override {
    return hash_listed_values(built_.net);
  }

private:
  const registry* types_;
  potential_probe probe_;
  double dt_;
  std::uint64_t steps_;
  timing timing_;
  net_tables tables_;
  built_net built_;
};

}  // namespace

void add_spiking_model(registry& types) {
  types.models.add<spiking_model>("spiking",
                                  "Spiking neurons, described by [[layer]] and [[connect]] tables");
  types.models.let_last_yield();
  add_current_neurons(types);
  add_conductance_neurons(types);
  add_izhikevich_neuron(types);
  add_poisson_source(types);
  add_spike_times_source(types);
}

}  // namespace ganglion
