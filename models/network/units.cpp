// The unit types that a [[layer]] can name.

#include <ganglion/unit.hpp>

#include "binary_units.hpp"
#include "model_types.hpp"
#include "series_reader.hpp"

namespace ganglion {

namespace {

struct input_unit : unit_type {
  explicit input_unit(const unit_setup& setup) : unit_type(setup) {
    definition().series = {"series"};
    const series values(keys().optional("series", "what its readers see in each step",
                                        "a table with a row for each step"));
    if (!values.empty()) {
      rows.emplace(this, values);
    }
  }

  output<float> y{this, "y"};
  std::optional<series_reader> rows;

  void define() override {
    process("update").run([](unit) {});
    if (rows) {
      definition().on_create = [this](const unit_run& run) { rows->show(run, y, 0); };
      definition().processes.back()->body = [this](const unit_run& run) { rows->show(run, y, 1); };
    }
    allow_non_finite();  // It computes nothing, so what it holds was put there.
    on_shake([](unit, float, float) {});
  }
};

/// A unit whose output depends on net = Σ w x - threshold.
struct summing_unit : unit_type {
  using unit_type::unit_type;

  weighted_sum in{this, "in"};
  output<float> y{this, "y"};
  property threshold{this, "threshold", "subtracted from the summed input"};

  float net(unit u) const { return in[u] - threshold[u]; }

  void flip_when_shaken() {
    on_shake([this](unit u, float temperature, float luck) {
      y[u] = is_flipped(temperature, luck) ? 1 - y[u] : y[u];
    });
  }
};

template <float (*Activation)(float)>
struct activation_unit : summing_unit {
  using summing_unit::summing_unit;

  void define() override {
    process("update").run([this](unit u) { y[u] = Activation(net(u)); });
  }
};

struct threshold_unit : summing_unit {
  using summing_unit::summing_unit;

  void define() override {
    process("update").run([this](unit u) { y[u] = net(u) >= 0 ? 1.0F : 0.0F; });
    flip_when_shaken();
  }
};

struct stochastic_unit : summing_unit {
  using summing_unit::summing_unit;

  float temperature = keys().real("temperature", "divides net", {.fallback = 1, .above = 0});
  const setting* settled =
      keys().optional("settled", "it counts as settled if its output is at least this likely",
                      "a number from 0.5 to 1", "never");
  noise luck{this};

  float chance(unit u) const { return maths::sigmoid(net(u) / temperature); }

  void define() override {
    process("update").run([this](unit u) { y[u] = luck.uniform(u) < chance(u) ? 1.0F : 0.0F; });
    flip_when_shaken();
    if (settled != nullptr) {
      settled_when([this, least = settled->as_real({.min = 0.5, .max = 1})](unit u) {
        return (y[u] != 0 ? chance(u) : 1 - chance(u)) >= least;
      });
    }
  }
};

float identity(float net) {
  return net;
}

float rectified(float net) {
  return net < 0 ? 0 : net;
}

}  // namespace

void add_network_units(registry& types) {
  types.units.add<input_unit>("input", "Holds its initial value, or plays a series");
  types.units.add<activation_unit<identity>>("linear",
                                             "y = net, the summed input less the threshold");
  types.units.add<activation_unit<maths::sigmoid>>("sigmoid", "y = 1 / (1 + exp(-net))");
  types.units.add<activation_unit<maths::tanh>>("tanh", "y = tanh(net)");
  types.units.add<activation_unit<rectified>>("relu", "y = max(net, 0)");
  types.units.let_last_yield();
  types.units.add<threshold_unit>("threshold", "y = 1 if net >= 0, else 0");
  types.units.add<stochastic_unit>("stochastic",
                                   "y = 1 with probability sigmoid(net / temperature)");
}

}  // namespace ganglion
