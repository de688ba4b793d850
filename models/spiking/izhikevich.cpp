#include <ganglion/spiking.hpp>

#include "spiking/spiking_types.hpp"

namespace ganglion {

namespace {

/// dv/dt = 0.04 v² + 5 v + 140 - u + I and du/dt = a (b v - u), by forward Euler.
struct izhikevich_neuron : spiking_neuron<izhikevich_neuron> {
  explicit izhikevich_neuron(const unit_setup& setup) : spiking_neuron(setup) {
    take_series("current", "added to i_offset, in nA");
  }

  static constexpr float peak = 30;

  struct constants {
    float h;
    float a;
    float b;
    float drive;
  };

  neuron_parameter a{this, "a", "the rate of recovery", "1/ms", {.fallback = 0.02}};
  neuron_parameter b{this, "b", "how recovery follows v", "1/ms", {.fallback = 0.2}};
  neuron_parameter c{
      this, "c", "the potential after a spike", "mV", {.fallback = -65, .below = peak}};
  neuron_parameter d{this, "d", "what a spike adds to u", "mV/ms", {.fallback = 2}};
  neuron_parameter i_offset{
      this, "i_offset", "a steady current, of which I is 1,000 times", "nA", {.fallback = 0}};
  neuron_variable v{this, "v", "the first potential", "mV", -70};
  neuron_variable recovery{this, "u", "the first recovery", "mV/ms", -14};
  spike_input excitatory{this, "excitatory"};
  spike_input inhibitory{this, "inhibitory"};

  constants prepare(unit u) const {
    return {static_cast<float>(dt()), a[u], b[u], 140 + 1000 * i_offset[u]};
  }

  void follow(unit u, constants& own, float current) const {
    own.drive = 140 + 1000 * (i_offset[u] + current);
  }

  bool advance(unit u, const constants& own) const {
    const float before = v[u];
    const float slope = (0.04F * before + 5) * before + own.drive - recovery[u];
    const float after = before + own.h * slope + (excitatory[u] + inhibitory[u]);
    recovery[u] += own.h * own.a * (own.b * before - recovery[u]);
    v[u] = after;
    return after >= peak;
  }

  void fire(unit u, const constants& /*own*/) const {
    v[u] = c[u];
    recovery[u] += d[u];
  }
};

}  // namespace

void add_izhikevich_neuron(registry& types) {
  add_neuron<izhikevich_neuron>(types, "izhikevich", "Izhikevich's neuron of two variables");
}

}  // namespace ganglion
