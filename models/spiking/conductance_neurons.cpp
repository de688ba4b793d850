// Integrate-and-fire neurons whose synapses open conductances.

#include "spiking/membrane.hpp"
#include "spiking/spiking_types.hpp"
#include "spiking/synapse_shapes.hpp"

namespace ganglion {

namespace {

/// (1 - exp(-x)) / x for x of 0 or more, without the loss of digits near 0.
inline float relaxed_share(float x) {
  const float series = 1 - x * (0.5F - x * (1.0F / 6 - x * (1.0F / 24)));
  const float closed = (1 - maths::exp(-x)) / std::max(x, 0.05F);
  return x < 0.05F ? series : closed;
}

/// cm dv/dt = cm (v_rest - v) / tau_m + g_e (e_rev_e - v) + g_i (e_rev_i - v) + i_offset.
///
/// In a substep the conductances are held at their exact means, and v then has a closed form. That
/// is stable however large they are.
template <class Neuron, class Shape>
struct conductance_membrane : leaky_membrane<Neuron> {
  struct channels {
    float step_over_cm;
    float g_leak;
    float rest;
    float offset;
    float e_rev_e;
    float e_rev_i;
    typename Shape::constants exciting;
    typename Shape::constants inhibiting;
  };

  conductance_membrane(const unit_setup& setup, const membrane_defaults& usual,
                       std::array<double, 2> taus, double usual_e_rev_i)
      : leaky_membrane<Neuron>(setup, usual),
        tau_syn_e(synaptic_time(this, "tau_syn_e", "excitatory", taus[0])),
        tau_syn_i(synaptic_time(this, "tau_syn_i", "inhibitory", taus[1])),
        e_rev_i(this, "e_rev_i", "the inhibitory reversal potential", "mV",
                {.fallback = usual_e_rev_i}) {}

  double substep() const { return this->dt() / this->substeps(); }

  channels channels_of(unit u) const {
    return {static_cast<float>(substep() / this->cm[u]),
            this->cm[u] / this->tau_m[u],
            this->v_rest[u],
            this->i_offset[u],
            e_rev_e[u],
            e_rev_i[u],
            Shape::as_conductance(substep(), tau_syn_e[u]),
            Shape::as_conductance(substep(), tau_syn_i[u])};
  }

  /// What a substep adds to the potential `from`, with a further steady current.
  float change(unit u, const channels& c, float from, float current) const {
    const float g_e = gsyn_exc.effect(u, c.exciting);
    const float g_i = gsyn_inh.effect(u, c.inhibiting);
    const float flow = c.g_leak * (c.rest - from) + g_e * (c.e_rev_e - from) +
                       g_i * (c.e_rev_i - from) + (c.offset + current);
    return c.step_over_cm * flow * relaxed_share(c.step_over_cm * (c.g_leak + g_e + g_i));
  }

  void decay(unit u, const channels& c) const {
    gsyn_exc.decay_and_take(u, c.exciting, 0);
    gsyn_inh.decay_and_take(u, c.inhibiting, 0);
  }

  template <class Constants>
  void follow(unit u, Constants& c, float current) const {
    c.synapses.offset = this->i_offset[u] + current;
  }

  template <class Constants>
  bool advance(unit u, const Constants& c) const {
    gsyn_exc.take(u, c.synapses.exciting, excitatory[u]);
    gsyn_inh.take(u, c.synapses.inhibiting, inhibitory[u]);
    return this->v[u] >= c.spiking.threshold;
  }

  neuron_parameter tau_syn_e;
  neuron_parameter tau_syn_i;
  neuron_parameter e_rev_e{
      this, "e_rev_e", "the excitatory reversal potential", "mV", {.fallback = 0}};
  neuron_parameter e_rev_i;
  spike_input excitatory{this, "excitatory", spike_input::kind::conductance};
  spike_input inhibitory{this, "inhibitory", spike_input::kind::conductance};
  Shape gsyn_exc{this, "gsyn_exc"};
  Shape gsyn_inh{this, "gsyn_inh"};
};

template <class Shape>
struct conductance_neuron : conductance_membrane<conductance_neuron<Shape>, Shape> {
  using base = conductance_membrane<conductance_neuron, Shape>;
  static constexpr double substep_max = 0.1;

  struct constants {
    typename base::channels synapses;
    typename base::firing spiking;
  };

  explicit conductance_neuron(const unit_setup& setup)
      : base(setup, {},
             std::is_same_v<Shape, alpha_shape> ? std::array{0.3, 0.5} : std::array{5.0, 5.0},
             -70) {
    this->require_below(this->v_reset, this->v_thresh);
  }

  constants prepare(unit u) const {
    return {this->channels_of(u), this->firing_at(u, this->v_thresh[u])};
  }

  void integrate(unit u, const constants& c) const {
    this->move_to(u, this->v[u] + this->change(u, c.synapses, this->v[u], 0), c.spiking);
    this->decay(u, c.synapses);
  }
};

/// Brette and Gerstner's adaptive exponential neuron. It has the further current
/// g_leak delta_t exp((v - v_thresh) / delta_t) - w, and tau_w dw/dt = a (v - v_rest) - w.
/// That current is taken at the middle of each substep.
struct adex_neuron : conductance_membrane<adex_neuron, exponential_shape> {
  static constexpr double substep_max = 0.025;

  struct constants {
    channels synapses;
    firing spiking;
    float onset;
    float sharpness;
    float upswing;
    float coupling;  ///< In µS.
    float adapting;  ///< The share of its way that w goes in a substep.
    float jump;
  };

  explicit adex_neuron(const unit_setup& setup)
      : conductance_membrane(setup,
                             {.cm = 0.281, .tau_m = 9.3667, .v_rest = -70.6, .v_thresh = -50.4},
                             {5, 5}, -80) {
    require_below(v_reset, v_spike);
  }

  neuron_parameter v_spike{
      this, "v_spike", "the potential at which it spikes", "mV", {.fallback = -40}};
  neuron_parameter delta_t{this,
                           "delta_t",
                           "the slope factor; with 0 it spikes at v_thresh",
                           "mV",
                           {.fallback = 2, .min = 0}};
  neuron_parameter tau_w{
      this, "tau_w", "the time constant of adaptation", "ms", {.fallback = 144, .above = 0}};
  neuron_parameter a{this, "a", "adaptation below the threshold", "nS", {.fallback = 4}};
  neuron_parameter b{this, "b", "what a spike adds to w", "nA", {.fallback = 0.0805}};
  neuron_variable w{this, "w", "the first adaptation current", "nA", 0};

  constants prepare(unit u) const {
    const bool is_sharp = delta_t[u] == 0;
    const channels synapses = channels_of(u);
    return {synapses,
            firing_at(u, is_sharp ? std::min(v_thresh[u], v_spike[u]) : v_spike[u]),
            v_thresh[u],
            is_sharp ? 0 : 1 / delta_t[u],
            synapses.g_leak * delta_t[u],
            a[u] / 1000,
            static_cast<float>(1 - maths::exp(-substep() / tau_w[u])),
            b[u]};
  }

  void integrate(unit u, const constants& c) const {
    const auto upswing = [&](float at) {
      return c.upswing * maths::exp(std::min((at - c.onset) * c.sharpness, 50.0F));
    };
    const auto adaptation = [&](float at) {
      return c.adapting * (c.coupling * (at - c.synapses.rest) - w[u]);
    };
    const float before = v[u];
    // One that has reached v_spike stays there until the step ends.
    const bool moves = is_free(u) & (before < c.spiking.threshold);
    const float guess = std::min(before + change(u, c.synapses, before, upswing(before) - w[u]) / 2,
                                 c.spiking.threshold);
    const float middle = moves ? guess : before;
    const float next =
        before + change(u, c.synapses, before, upswing(middle) - (w[u] + adaptation(middle) / 2));
    w[u] = without_denormals(w[u] + adaptation(middle));
    v[u] = moves ? std::min(next, c.spiking.threshold) : before;
    decay(u, c.synapses);
  }

  void fire(unit u, const constants& c) const {
    leaky_membrane::fire(u, c);
    w[u] += c.jump;
  }
};

}  // namespace

void add_conductance_neurons(registry& types) {
  add_neuron<conductance_neuron<exponential_shape>>(
      types, "if_cond_exp", "Integrate-and-fire, with conductances that decay");
  add_neuron<conductance_neuron<alpha_shape>>(types, "if_cond_alpha",
                                              "Integrate-and-fire, with alpha-shaped conductances");
  add_neuron<adex_neuron>(types, "adex",
                          "Adaptive exponential integrate-and-fire, with conductances that decay");
}

}  // namespace ganglion
