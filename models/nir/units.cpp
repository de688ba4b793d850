#include "nir/units.hpp"

#include <fmt/format.h>

#include <ganglion/spiking.hpp>

#include "series_reader.hpp"

namespace ganglion::nir {

namespace {

struct sender : unit_type {
  using unit_type::unit_type;

  event_output y{this, "y"};
  state<std::uint32_t> sent{this, "sent"};

  void send(unit u, float value) const {
    y[u] = value;
    sent[u] += value != 0 ? 1 : 0;
  }
};

struct input_node : sender {
  using sender::sender;

  series_reader rows{this, series(keys().optional("series", "the rows", "a series"))};

  void define() override {
    process("update").run([this](unit u) { send(u, y[u]); });
    unit_loop& body = definition().processes.back()->body;
    body = [this, count = body](const unit_run& run) {
      rows.show(run, y, 1);
      count(run);
    };
  }
};

struct receiver : sender {
  using sender::sender;

  weighted_sum in{this, "in"};
  property bias{this, "bias"};

  float input_of(unit u) const { return in[u] + bias[u]; }
};

struct sum_node : receiver {
  using receiver::receiver;

  void define() override {
    process("update").run([this](unit u) { send(u, input_of(u)); });
  }
};

struct threshold_node : receiver {
  using receiver::receiver;

  property threshold{this, "threshold"};

  void define() override {
    process("update").run([this](unit u) { send(u, input_of(u) > threshold[u] ? 1 : 0); });
  }
};

struct delay_node : receiver {
  explicit delay_node(const unit_setup& setup) : receiver(setup) {
    const std::size_t longest =
        keys().count("longest", "in steps", {.fallback = 0, .min = 0, .max = delay_max});
    while (ring.size() <= longest) {
      ring.emplace_back(this, fmt::format("held_{}", ring.size()));
    }
  }

  property steps{this, "steps"};
  state<std::uint32_t> next{this, "next"};
  std::vector<state<float>> ring;

  void define() override {
    process("update").run([this](unit u) {
      const std::size_t now = next[u] % ring.size();
      const auto back =
          static_cast<std::size_t>(steps[u] > 0 ? std::min<float>(steps[u], delay_max) : 0) %
          ring.size();
      ring[now][u] = input_of(u);
      send(u, ring[(now + ring.size() - back) % ring.size()][u]);
      next[u] = static_cast<std::uint32_t>(now + 1);
    });
  }
};

/// One step of forward Euler. With a current, tau_syn di/dt = w_in input - i comes first. Then
/// tau dv/dt = v_leak - v + r i, or without a leak dv/dt = r i. The rates are dt / tau. Without
/// a leak the rate is 1, and r holds dt.
template <bool HasCurrent, bool Fires>
struct neuron_node : receiver {
  explicit neuron_node(const unit_setup& setup) : receiver(setup) {
    if constexpr (HasCurrent) {
      synapse.emplace(current{{this, "i"}, {this, "i_rate"}, {this, "w_in"}});
    }
    if constexpr (Fires) {
      spike.emplace(firing{{this, "v_threshold"}, {this, "v_reset"}});
    }
  }

  struct current {
    state<float> i;
    property rate;
    property w_in;
  };
  struct firing {
    property threshold;
    property reset;
  };

  float leak = keys().flag("leaks", "whether v does") ? 1 : 0;
  bool subtracts = keys().flag("subtracts", "whether a spike takes the threshold off v");
  state<float> v{this, "v"};
  property rate{this, "v_rate"};
  property r{this, "r"};
  property v_leak{this, "v_leak"};
  std::optional<current> synapse;
  std::optional<firing> spike;

  void define() override {
    process("update").run([this](unit u) {
      float drive = input_of(u);
      if constexpr (HasCurrent) {
        const float before = synapse->i[u];
        drive = without_denormals(before + synapse->rate[u] * (synapse->w_in[u] * drive - before));
        synapse->i[u] = drive;
      }
      const float after =
          without_denormals(v[u] + rate[u] * ((v_leak[u] - leak * v[u]) + r[u] * drive));
      if constexpr (Fires) {
        const float threshold = spike->threshold[u];
        const float reset = spike->reset[u];
        const float lowered = subtracts ? after - threshold : reset;
        v[u] = after > threshold ? lowered : after;
        // A v that is no longer finite shows in the output, which ends the run.
        send(u, (after > threshold ? 1 : 0) + 0 * after);
      } else {
        v[u] = after;
        send(u, after);
      }
    });
  }
};

}  // namespace

void add_units(registry& types) {
  types.units.add_part<input_node>("nir-input", "An Input of the nir model");
  types.units.add_part<sum_node>("nir-sum", "Its nodes that only weigh and add");
  types.units.add_part<threshold_node>("nir-threshold", "Its Threshold");
  types.units.add_part<delay_node>("nir-delay", "Its Delay");
  types.units.add_part<neuron_node<false, false>>("nir-li", "Its I and LI");
  types.units.add_part<neuron_node<false, true>>("nir-lif", "Its IF and LIF");
  types.units.add_part<neuron_node<true, false>>("nir-cuba-li", "Its CubaLI");
  types.units.add_part<neuron_node<true, true>>("nir-cuba-lif", "Its CubaLIF");
}

}  // namespace ganglion::nir
