#pragma once

#include <ganglion/unit.hpp>

/// A leaky integrate-and-fire neuron. It gathers charge, and spikes when that passes its threshold.
struct leaky_unit : ganglion::unit_type {
  using unit_type::unit_type;

  float leak = keys().real("leak", "the share of its charge that it loses in a step",
                           {.fallback = 0.1, .min = 0, .max = 1});
  ganglion::property threshold{this, "threshold", "the charge at which it spikes", 1};
  ganglion::weighted_sum in{this, "in"};
  ganglion::state<float> charge{this, "charge"};
  ganglion::output<float> spike{this, "spike"};

  void define() override {
    process("integrate").run([this](ganglion::unit u) {
      const float gathered = (1 - leak) * charge[u] + in[u];
      spike[u] = gathered >= threshold[u] ? 1.0F : 0.0F;
      charge[u] = gathered >= threshold[u] ? 0.0F : gathered;
    });
  }
};
