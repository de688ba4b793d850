#pragma once

#include <ganglion/actor.hpp>

/// Sends the brightness of a light that is on for half of each period. Its pupil narrows with each
/// spike that it hears, and slowly opens again.
struct light_sensor : ganglion::actor_type {
  using actor_type::actor_type;

  std::size_t period = keys().count("period", "in turns", {.fallback = 20, .min = 2});
  summing_inbox spikes{this, "spikes"};
  outbox<float> brightness{this, "brightness"};
  variable<std::uint64_t> turns{this, "turns"};
  variable<float> narrowing{this, "narrowing"};

  void define() override {
    on_packet(spikes, [this](float sum) { *narrowing = 0.9F * *narrowing + sum; });
    on_turn([this] {
      const bool is_on = (*turns)++ % period < period / 2;
      brightness.send(is_on ? 1 / (1 + *narrowing) : 0);
    });
  }
};
