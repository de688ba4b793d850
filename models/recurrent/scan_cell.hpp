#pragma once

#include <utility>

#include <ganglion/scan.hpp>

#include "recurrent/recurrent_unit.hpp"

namespace ganglion {

/// A virtual processor of the Nettalk machine in E. M. Deprit's NRL Report 9167. It stands for a
/// unit, or for one end of a connection. Each unit has its fan-in cells before it and its fan-out
/// cells after it, and a weight lives in its fan-out cell. The equations are those of
/// `recurrent_unit`.
///
/// Activity is copy-scanned from the units to their fan-out cells, multiplied there, sent to the
/// fan-in cells, and plus-scanned into the units. Errors go the other way. All cells run every
/// process, as on a SIMD machine, and their roles mask what they do.
struct scan_cell : unit_type {
  using unit_type::unit_type;

  recurrent_rule rule{keys()};
  std::size_t stages = keys().count("stages", "of each scan", {.fallback = 1, .min = 1, .max = 32});

  // Each is 0 or 1.
  property is_unit{this, "is_unit"};
  property is_fan_in{this, "is_fan_in"};
  property is_visible{this, "is_visible"};
  property is_output{this, "is_output"};
  property hears_errors{this, "hears_errors"};

  property weight{this, "weight"};  ///< 0 in all but fan-out cells.
  property gradient{this, "gradient"};

  weighted_sum given{this, "given"};
  weighted_sum target{this, "target"};
  weighted_sum from_fan_out{this, "from_fan_out"};
  weighted_sum from_fan_in{this, "from_fan_in"};
  output<float> product{this, "product"};
  output<float> target_error{this, "target_error"};
  output<float> unrest{this, "unrest"};
  segmented_scan spread_activity{this, "spread activity", stages};
  segmented_scan sum_activity{this, "sum activity", stages};
  segmented_scan spread_error{this, "spread error", stages};
  segmented_scan sum_error{this, "sum error", stages};

  // A fan-out cell has the z of its source and the y of its target, from the last passes.
  state<float> x{this, "x"};
  state<float> z{this, "z"};
  state<float> y{this, "y"};
  state<float> drive{this, "drive"};
  state<float> squashed{this, "squashed"};  ///< Its input's sigmoid, at the last check.
  state<float> miss{this, "miss"};

  float activity_change(unit u) const {
    return is_unit[u] != 0 ? maths::sigmoid(sum_activity.total(u)) + drive[u] - x[u] : 0;
  }

  float error_change(unit u) const {
    const float back = hears_errors[u] != 0 ? sum_error.total(u) : 0;
    return is_unit[u] != 0 ? squashed[u] * (1 - squashed[u]) * (back + miss[u]) - y[u] : 0;
  }

  bool is_fan_out(unit u) const { return is_unit[u] == 0 && is_fan_in[u] == 0; }

  void define() override {
    process("start").reads_only(given).posts_only().run([this](unit u) {
      z[u] = x[u] = is_visible[u] != 0 ? given[u] : 0.5F;
      drive[u] = is_visible[u] != 0 ? 0 : given[u];
    });
    define_activity();
    process("compare").reads_only(target).posts_only().run([this](unit u) {
      miss[u] = is_output[u] != 0 ? target[u] - x[u] : 0;
      y[u] = 0;
    });
    define_error();
    process("coast").reads_only().posts_only().run([this](unit u) {
      weight[u] += rule.momentum * std::exchange(gradient[u], 0);  // Later lanes find it 0.
    });
    process("add up").reads_only().posts_only().run(
        [this](unit u) { gradient[u] += is_fan_out(u) ? y[u] * z[u] : 0; });
    process("ascend").reads_only().posts_only().run(
        [this](unit u) { weight[u] += u.lane() == 0 ? rule.rate * gradient[u] : 0; });
  }

  void define_activity() {
    process("copy activity").reads_only().posts_only(spread_activity.first()).run([this](unit u) {
      spread_activity.start(u, is_unit[u] != 0 ? z[u] : 0);
    });
    process("weigh activity")
        .reads_only(spread_activity.last())
        .posts_only(product)
        .run([this](unit u) {
          z[u] = is_fan_out(u) ? spread_activity.total(u) : z[u];
          product[u] = weight[u] * z[u];
        });
    process("add activity")
        .reads_only(from_fan_out)
        .posts_only(sum_activity.first())
        .run([this](unit u) { sum_activity.start(u, from_fan_out[u]); });
    process("relax").reads_only(sum_activity.last()).posts_only().run([this](unit u) {
      z[u] = x[u] += rule.time_step * activity_change(u);
    });
    process("relax master").reads_only(sum_activity.last()).posts_only().run([this](unit u) {
      x[u] += rule.time_step * activity_change(u);
      z[u] = is_visible[u] != 0 ? z[u] : x[u];
    });
    process("check").reads_only(sum_activity.last()).posts_only(unrest).run([this](unit u) {
      squashed[u] = maths::sigmoid(sum_activity.total(u));
      unrest[u] = std::fabs(activity_change(u));
    });
  }

  void define_error() {
    process("copy error").reads_only().posts_only(spread_error.first()).run([this](unit u) {
      spread_error.start(u, is_unit[u] != 0 ? y[u] : 0);
    });
    process("send error")
        .reads_only(spread_error.last())
        .posts_only(target_error)
        .run([this](unit u) { target_error[u] = spread_error.total(u); });
    process("weigh error")
        .reads_only(from_fan_in)
        .posts_only(sum_error.first())
        .run([this](unit u) {
          y[u] = is_fan_out(u) ? from_fan_in[u] : y[u];
          sum_error.start(u, weight[u] * y[u]);
        });
    process("relax error").reads_only(sum_error.last()).posts_only().run([this](unit u) {
      y[u] += rule.time_step * error_change(u);
    });
    process("check error").reads_only(sum_error.last()).posts_only(unrest).run([this](unit u) {
      unrest[u] = std::fabs(error_change(u));
    });
  }
};

}  // namespace ganglion
