// Runs a unit type of our own on a hypercube, and draws its spikes.

#include <iostream>

#include <ganglion/host.hpp>

#include "leaky_unit.hpp"

using namespace ganglion;

struct spike_printer : observer {
  std::uint64_t next_look(std::uint64_t earliest) const override { return earliest; }

  void on_look(run_view& run) override {
    const field_values spikes = run.gather(run.net().layer_named("cells"), "spike");
    for (const float spike : spikes.as<float>()) {
      std::cout << (spike > 0 ? '|' : '.');
    }
    std::cout << '\n';
  }
};

int main() try {
  registry types;
  types.units.add<leaky_unit>("leaky", "A leaky integrate-and-fire neuron");

  network net;
  const layer_id cells = net.add({"cells", "leaky", 40, setting::table({{"leak", 0.05}})});
  net.connect({net.constant(1), cells, "in", pattern::complete{}, uniform{0.1F, 0.4F}});
  net.connect({net.output(cells, "spike"), cells, "in", pattern::fan_in{6}, 0.1F});

  spike_printer printer;
  host running(net, {make_hypercube(3)}, types, /*seed=*/1, {.observers = {&printer}});
  running.repeat(update_all(net), 12);
  std::cout << "digest " << std::hex << running.digest() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
