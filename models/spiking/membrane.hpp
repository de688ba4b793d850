#pragma once

#include <ganglion/spiking.hpp>

namespace ganglion {

/// PyNN's defaults for its integrate-and-fire cells.
struct membrane_defaults {
  double cm = 1;
  double tau_m = 20;
  double v_rest = -65;
  double v_thresh = -50;
};

/// What the integrate-and-fire types share: a leaky membrane that is reset, and then stays frozen.
template <class Neuron>
struct leaky_membrane : spiking_neuron<Neuron> {
  struct firing {
    float threshold;
    float reset;
    std::int32_t frozen_steps;
  };

  explicit leaky_membrane(const unit_setup& setup, const membrane_defaults& usual = {})
      : spiking_neuron<Neuron>(setup),
        cm(this, "cm", "the membrane's capacitance", "nF", {.fallback = usual.cm, .above = 0}),
        tau_m(this, "tau_m", "the membrane's time constant", "ms",
              {.fallback = usual.tau_m, .above = 0}),
        v_rest(this, "v_rest", "the resting potential", "mV", {.fallback = usual.v_rest}),
        v_thresh(this, "v_thresh", "the threshold", "mV", {.fallback = usual.v_thresh}),
        v_reset(this, "v_reset", "the potential after a spike", "mV", {.fallback = usual.v_rest}),
        v(this, "v", "the first potential", "mV", usual.v_rest) {
    this->take_series("current", "added to i_offset, in nA");
  }

  firing firing_at(unit u, float threshold) const {
    return {threshold, v_reset[u], this->steps_in(tau_refrac[u])};
  }
  bool is_free(unit u) const { return this->step() > frozen_until[u]; }

  /// Takes `next` as the potential unless that is frozen, and says whether the neuron spikes.
  bool move_to(unit u, float next, const firing& c) const {
    const float before = v[u];
    const float after = is_free(u) ? next : before;
    v[u] = after;
    return after >= c.threshold;
  }

  template <class Constants>
  void fire(unit u, const Constants& c) const {
    v[u] = c.spiking.reset;
    frozen_until[u] = static_cast<std::int32_t>(
        std::min<std::int64_t>(std::int64_t{this->step()} + c.spiking.frozen_steps, INT32_MAX));
  }

  neuron_parameter cm;
  neuron_parameter tau_m;
  neuron_parameter v_rest;
  neuron_parameter v_thresh;
  neuron_parameter v_reset;
  neuron_parameter tau_refrac{
      this, "tau_refrac", "how long v stays at v_reset", "ms", {.fallback = 0.1, .min = 0}};
  neuron_parameter i_offset{this, "i_offset", "a steady current", "nA", {.fallback = 0}};
  neuron_variable v;
  state<std::int32_t> frozen_until{this, "frozen_until"};  ///< A step.
};

inline neuron_parameter synaptic_time(unit_type* owner, std::string name, const std::string& site,
                                      double usual) {
  return {owner,
          std::move(name),
          "the time constant of " + site + " synapses",
          "ms",
          {.fallback = usual, .above = 0}};
}

}  // namespace ganglion
