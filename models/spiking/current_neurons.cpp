// Integrate-and-fire neurons whose synapses give currents. Their steps are exact.

#include "spiking/membrane.hpp"
#include "spiking/spiking_types.hpp"
#include "spiking/synapse_shapes.hpp"

namespace ganglion {

namespace {

/// The exact step of cm dv/dt = cm (v_rest - v) / tau_m + i_offset, as a change of v.
struct leak {
  float rate;
  float rest;
  float drive;

  static leak over(double h, double tau_m, double cm, float v_rest, double i_offset) {
    const double filter = filtered<0>(h, HUGE_VAL, tau_m);
    return {static_cast<float>(filter / tau_m), v_rest, static_cast<float>(filter * i_offset / cm)};
  }
  void drive_with(double current, double tau_m, double cm) {
    drive = static_cast<float>(rate * tau_m * current / cm);
  }
  float change(float v) const { return rate * (rest - v) + drive; }
};

template <class Shape>
struct current_neuron : leaky_membrane<current_neuron<Shape>> {
  using base = leaky_membrane<current_neuron>;
  static constexpr double usual_tau = std::is_same_v<Shape, alpha_shape> ? 0.5 : 5;

  struct constants {
    leak membrane;
    typename Shape::constants exciting;
    typename Shape::constants inhibiting;
    typename base::firing spiking;
  };

  explicit current_neuron(const unit_setup& setup) : base(setup) {
    this->require_below(this->v_reset, this->v_thresh);
  }

  neuron_parameter tau_syn_e = synaptic_time(this, "tau_syn_e", "excitatory", usual_tau);
  neuron_parameter tau_syn_i = synaptic_time(this, "tau_syn_i", "inhibitory", usual_tau);
  spike_input excitatory{this, "excitatory"};
  spike_input inhibitory{this, "inhibitory"};
  Shape isyn_exc{this, "isyn_exc"};
  Shape isyn_inh{this, "isyn_inh"};

  constants prepare(unit u) const {
    const double h = this->dt();
    const double tau = this->tau_m[u];
    const double capacitance = this->cm[u];
    return {leak::over(h, tau, capacitance, this->v_rest[u], this->i_offset[u]),
            Shape::as_current(h, tau_syn_e[u], tau, capacitance),
            Shape::as_current(h, tau_syn_i[u], tau, capacitance),
            this->firing_at(u, this->v_thresh[u])};
  }

  void follow(unit u, constants& c, float current) const {
    c.membrane.drive_with(this->i_offset[u] + current, this->tau_m[u], this->cm[u]);
  }

  bool advance(unit u, const constants& c) const {
    const float before = this->v[u];
    const float change = c.membrane.change(before) +
                         (isyn_exc.effect(u, c.exciting) + isyn_inh.effect(u, c.inhibiting));
    const float excitation = excitatory[u];
    const float inhibition = inhibitory[u];
    isyn_exc.decay_and_take(u, c.exciting, excitation);
    isyn_inh.decay_and_take(u, c.inhibiting, inhibition);
    return this->move_to(u, before + change, c.spiking);
  }
};

struct delta_neuron : leaky_membrane<delta_neuron> {
  struct constants {
    leak membrane;
    firing spiking;
  };

  explicit delta_neuron(const unit_setup& setup) : leaky_membrane(setup) {
    require_below(v_reset, v_thresh);
  }

  spike_input excitatory{this, "excitatory"};
  spike_input inhibitory{this, "inhibitory"};

  constants prepare(unit u) const {
    return {leak::over(dt(), tau_m[u], cm[u], v_rest[u], i_offset[u]), firing_at(u, v_thresh[u])};
  }

  void follow(unit u, constants& c, float current) const {
    c.membrane.drive_with(i_offset[u] + current, tau_m[u], cm[u]);
  }

  bool advance(unit u, const constants& c) const {
    return move_to(u, v[u] + (c.membrane.change(v[u]) + (excitatory[u] + inhibitory[u])),
                   c.spiking);
  }
};

}  // namespace

void add_current_neurons(registry& types) {
  add_neuron<current_neuron<exponential_shape>>(types, "if_curr_exp",
                                                "Integrate-and-fire, with currents that decay");
  add_neuron<current_neuron<alpha_shape>>(types, "if_curr_alpha",
                                          "Integrate-and-fire, with alpha-shaped currents");
  add_neuron<delta_neuron>(types, "if_curr_delta",
                           "Integrate-and-fire, with weights that are added to v");
}

}  // namespace ganglion
