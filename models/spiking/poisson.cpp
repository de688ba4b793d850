#include <ganglion/maths.hpp>
#include <ganglion/spiking.hpp>

#include "spiking/spiking_types.hpp"

namespace ganglion {

namespace {

/// It spikes whenever the expected number of its spikes has used up an exponential random number.
/// So it draws once for each spike and not for each step, and a new rate acts at once.
struct poisson_source : spiking_neuron<poisson_source> {
  struct constants {
    double mean;  ///< In a step.
    std::int32_t after;
    std::int32_t last;
  };

  explicit poisson_source(const unit_setup& setup) : spiking_neuron(setup) {
    take_series("rates", "in place of rate, in Hz", {.min = 0, .max = 1e7});
    on_create([this](unit u) { wait[u] = draw_wait(u, 0); });
  }

  neuron_parameter rate{this, "rate", "of its spikes", "Hz", {.fallback = 1, .min = 0, .max = 1e7}};
  neuron_parameter start{this, "start", "when they begin", "ms", {.fallback = 0, .min = 0}};
  neuron_parameter duration{
      this, "duration", "how long they last", "ms", {.fallback = 1e10, .min = 0}};
  state<double> wait{this, "wait"};

  double draw_wait(unit u, std::uint32_t number) const {
    return -maths::log(definition().random.fine_uniform({member(u), definition().tick, number}));
  }

  constants prepare(unit u) const {
    return {rate[u] * dt() / 1000, steps_in(start[u]), steps_in(double{start[u]} + duration[u])};
  }

  void follow(unit /*u*/, constants& c, float hertz) const { c.mean = hertz * dt() / 1000; }

  bool advance(unit u, const constants& c) const {
    const bool has_begun = step() > c.after;
    const bool goes_on = step() <= c.last;
    const double left = wait[u] - ((has_begun & goes_on) ? c.mean : 0);
    wait[u] = left;
    return left < 0;
  }

  std::uint32_t fire(unit u, const constants& /*c*/) const {
    std::uint32_t count = 0;
    while (wait[u] < 0) {
      wait[u] += draw_wait(u, count++);
    }
    return count;
  }
};

}  // namespace

void add_poisson_source(registry& types) {
  add_neuron<poisson_source>(types, "poisson", "Spikes at random, at a given rate");
}

}  // namespace ganglion
