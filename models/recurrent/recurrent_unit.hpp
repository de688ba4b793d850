#pragma once

#include <cmath>

#include <ganglion/maths.hpp>
#include <ganglion/site.hpp>
#include <ganglion/unit.hpp>

namespace ganglion {

/// A weighted sum whose momentum is the last gradient itself, and not a decaying sum of them all:
/// w += rate g + momentum (the g before).
class lagged_sum_site final : public summing_site<summand::product> {
public:
  using summing_site::summing_site;

  void obey(const command& order, std::span<const source_values> sources) override {
    if (order.verb != "ascend") {
      return summing_site::obey(order, sources);
    }
    // The field holds rate g, which is what a descent without momentum leaves in it.
    const std::size_t last = connection_field("last_change");
    const float rate = order.scalars.at(0);
    const float share = order.scalars.at(1) / rate;
    for (std::size_t index = 0; index < sources.size(); ++index) {
      bundle& connections = *setup().bundles[index];
      float* const weights = connections.field(0);
      const float* const changes = connections.field(last);
      order.units->for_each([&](std::size_t unit) {
        const connection_row row = connections.row(unit);
        for (std::size_t j = 0; j < row.count; ++j) {
          weights[row.position(j)] =
              std::fma(share, changes[row.position(j)], weights[row.position(j)]);
        }
      });
      connections.descend(sources[index], {order.arguments, rate, 0, last}, *order.units);
    }
  }
};

/// The keys that the model hands on to its units. The site divides by the rate, so that has a
/// floor.
struct recurrent_rule {
  explicit recurrent_rule(parameters& keys)
      : rate(keys.real("rate", "Deprit's eta", {.fallback = 0.25, .above = 1e-20})),
        momentum(keys.real("momentum",
                           "Deprit's alpha: how much of the last gradient is added again",
                           {.fallback = 0.9, .min = 0})),
        time_step(keys.real("time_step", "of Euler's method; less than 1 damps a net that swings",
                            {.fallback = 1, .above = 0, .max = 1})) {}

  setting as_keys() const {
    return setting::table(
        {{"rate", double{rate}}, {"momentum", double{momentum}}, {"time_step", double{time_step}}});
  }

  float rate;
  float momentum;
  float time_step;
};

/// A unit of Pineda's recurrent back-propagation, as in the listing of E. M. Deprit's NRL Report
/// 9167. With s = sigmoid(W z), activity and error relax by
///
///     dx = -x + s + I        dy = -y + s (1 - s) (Wᵀ y + J)
///
/// where z is x, I is a mapping's input, and J = target - x for an output. The gradient of a weight
/// is y z. A memory's visible unit starts at its part of the pattern, and has no I. In the master
/// net its z stays there, and it gets no connections for Wᵀ y.
struct recurrent_unit : unit_type {
  using unit_type::unit_type;

  recurrent_rule rule{keys()};
  bool is_visible = keys().flag("visible", "whether it holds a part of a memory");
  bool is_output = keys().flag("output", "whether it has a target");

  site in{this, "in", "lagged_sum"};
  site back{this, "back", "lagged_sum"};
  weighted_sum given{this, "given"};
  weighted_sum target{this, "target"};
  state<float> x{this, "x"};
  state<float> drive{this, "drive"};
  state<float> slope{this, "slope"};
  state<float> miss{this, "miss"};
  output<float> z{this, "z"};
  output<float> y{this, "y"};
  output<float> unrest{this, "unrest"};  ///< The size of the next dx or dy.

  float activity_change(unit u) const { return maths::sigmoid(in[u]) + drive[u] - x[u]; }
  float error_change(unit u) const { return slope[u] * (back[u] + miss[u]) - y[u]; }

  void define() override {
    process("start").reads_only(given).posts_only(z).run([this](unit u) {
      z[u] = x[u] = is_visible ? given[u] : 0.5F;
      drive[u] = is_visible ? 0 : given[u];
    });
    define_relaxation();
    process("compare").reads_only(in, target).posts_only(y).run([this](unit u) {
      const float s = maths::sigmoid(in[u]);
      slope[u] = s * (1 - s);
      miss[u] = is_output ? target[u] - x[u] : 0;
      y[u] = 0;
    });
    process("learn")
        .reads_only()
        .posts_only()
        .then(in.command("ascend", y, {rule.rate, rule.momentum}, {"last_change"}))
        .then(back.command("ascend", z, {rule.rate, rule.momentum}, {"last_change"}));
  }

  void define_relaxation() {
    process("relax").reads_only(in).posts_only(z).run(
        [this](unit u) { z[u] = x[u] += rule.time_step * activity_change(u); });
    process("relax held").reads_only(in).posts_only().run([this](unit u) {
      x[u] += rule.time_step * activity_change(u);
    });
    process("relax error").reads_only(back).posts_only(y).run([this](unit u) {
      y[u] += rule.time_step * error_change(u);
    });
    process("check").reads_only(in).posts_only(unrest).run(
        [this](unit u) { unrest[u] = std::fabs(activity_change(u)); });
    process("check error").reads_only(back).posts_only(unrest).run([this](unit u) {
      unrest[u] = std::fabs(error_change(u));
    });
  }
};

/// The reduction to the greatest output. NaN counts as infinite, so that their order never shows.
struct greatest_unrest {
  using input = float;
  using result = float;

  static float of(float value, std::uint32_t /*member*/) {
    return std::isnan(value) ? HUGE_VALF : value;
  }
  static float combine(float a, float b) { return std::max(a, b); }
};

}  // namespace ganglion
