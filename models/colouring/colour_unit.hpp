#pragma once

#include <algorithm>

#include <ganglion/unit.hpp>

namespace ganglion {

/// Stands for one colour of one vertex, after ICSIM's four-colouring net. While it is on, its
/// output is its `will`. The vertex's other colours inhibit it outright, and the same colour of its
/// neighbours by their wills: it is on with probability sigmoid((bias - clashes / will) / heat).
///
/// Its heat falls with each update. Its will grows while its vertex has no colour, and fades
/// slowly, so a vertex that is hemmed in ends by pushing out neighbours who have more room. Units
/// that wake together only silence each other, so one that is off takes its chance with some
/// `eagerness`.
struct colour_unit : unit_type {
  using unit_type::unit_type;

  // Between equal wills a clash must cost more than the bias gains. The rates were found by trial.
  static constexpr float bias = 0.6F;
  static constexpr float will_gained = 0.35F;
  static constexpr float will_kept = 0.99F;

  float cooling = keys().real("cooling", "multiplies the heat", {.fallback = 0.99, .above = 0});
  float heat_min = keys().real("heat_min", "where cooling ends", {.fallback = 0.05, .above = 0});
  float eagerness = keys().real("eagerness", "for waking", {.fallback = 0.5, .above = 0, .max = 1});
  weighted_sum rivals{this, "rivals"};
  weighted_sum clashes{this, "clashes"};
  output<float> claim{this, "claim"};
  state<float> will{this, "will"};
  state<float> heat{this, "heat"};
  noise luck{this};

  void define() override {
    on_create([this](unit u) {
      will[u] = 1;
      heat[u] = std::max(heat[u], heat_min);
    });
    process("update").run([this](unit u) {
      const bool is_uncoloured = rivals[u] == 0 && claim[u] == 0;
      will[u] = is_uncoloured ? will[u] + will_gained : 1 + (will[u] - 1) * will_kept;
      const float chance = maths::sigmoid((bias - clashes[u] / will[u]) / heat[u]);
      const bool is_on =
          rivals[u] == 0 && luck.uniform(u) < (is_uncoloured ? eagerness : 1) * chance;
      claim[u] = is_on ? will[u] : 0;
      heat[u] = std::max(heat[u] * cooling, heat_min);
    });
    settled_when([this](unit u) {
      return claim[u] != 0 ? rivals[u] == 0 && clashes[u] == 0 : rivals[u] != 0;
    });
    on_shake([this](unit u, float temperature, float /*luck*/) {
      heat[u] = std::max(heat[u], temperature);
    });
  }
};

/// Schmidt's own. A rival inhibits by 5 and a clash by 1, and the unit is on when a uniform draw
/// from 0 to -5 is below that input.
struct schmidt_colour_unit : unit_type {
  using unit_type::unit_type;

  static constexpr float strong = 5;

  weighted_sum rivals{this, "rivals"};
  weighted_sum clashes{this, "clashes"};
  output<float> claim{this, "claim"};
  noise luck{this};

  float inhibition(unit u) const { return strong * rivals[u] + clashes[u]; }

  void define() override {
    process("update").run(
        [this](unit u) { claim[u] = strong * (1 - luck.uniform(u)) > inhibition(u) ? 1 : 0; });
    deterministic_when([this](unit u) { return inhibition(u) == 0 || inhibition(u) >= strong; });
  }
};

}  // namespace ganglion
