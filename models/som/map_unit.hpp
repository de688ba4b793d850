#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include <ganglion/reduction.hpp>
#include <ganglion/unit.hpp>

#include "som/lattice.hpp"

namespace ganglion {

/// How far and how hard one iteration pulls.
struct neighbourhood {
  float rate;
  float falloff;        ///< -1 / (2 radius²)
  float reach_squared;  ///< (5 radius)²
};

/// A unit of Kohonen's map. It measures how far a row is from its weights. When it hears who was
/// nearest, at lattice distance d, it moves toward the row by rate exp(-d² / (2 radius²)).
struct map_unit : unit_type {
  using unit_type::unit_type;

  lattice cells{keys()};
  squared_distance in{this, "in"};
  signal<extreme> winner{this, "winner"};
  signal<neighbourhood> around{this, "around"};
  output<float> distance{this, "distance"};
  state<float> strength{this, "strength"};
  property x{this, "x"};
  property y{this, "y"};

  void define() override {
    on_create([this](unit u) {
      x[u] = cells.place_of(member(u)).x;
      y[u] = cells.place_of(member(u)).y;
    });
    process("measure").when_fresh(in).run([this](unit u) { distance[u] = in[u]; });
    cells.wraps() ? define_adapt<true>() : define_adapt<false>();
  }

  template <bool Wraps>
  void define_adapt() {
    process("adapt")
        .when_fresh(winner, around)
        .reads_only()
        .posts_only()
        .run([this, cells = cells](unit u) {
          const neighbourhood& now = around[u];
          const float apart =
              cells.squared_distance<Wraps>({x[u], y[u]}, cells.place_of(winner[u].member));
          // Within reach the exponent is at least -12.5.
          const float pull = now.rate * maths::exp_within_range(apart * now.falloff);
          strength[u] = apart <= now.reach_squared ? pull : 0.0F;
        })
        .then(in.pull(strength));
    if constexpr (!Wraps) {
      unit_loop& body = definition().processes.back()->body;
      body = [this, adapt = body](const unit_run& run) { adapt_within_reach(adapt, run); };
    }
  }

private:
  /// Once the radius has shrunk, most rows of the lattice are out of reach, and need no exp. Rows
  /// rise with the units, so those within reach are one run.
  void adapt_within_reach(const unit_loop& adapt, const unit_run& run) const {
    constexpr std::size_t grain = 64;  // Units that are passed over together.
    if (run.lanes > 1 || run.end - run.first <= grain) {
      return adapt(run);
    }
    const unit any(0, 0, run.stride);
    const float* const rows = &y[any];
    const float winner_row = cells.place_of(winner[any].member).y;
    const auto is_beyond = [&](float rows_apart) {
      return rows_apart > 0 &&
             cells.squared_distance<false>({0, rows_apart}, {0, 0}) > around[any].reach_squared;
    };
    std::size_t first = run.first;
    while (first + grain <= run.end && is_beyond(winner_row - rows[first + grain - 1])) {
      first += grain;
    }
    std::size_t end = run.end;
    while (end >= first + grain && is_beyond(rows[end - grain] - winner_row)) {
      end -= grain;
    }
    // The shell may have set a unit's row to anything.
    if ((first > run.first &&
         !all_hold({rows + run.first, rows + first}, rows[first - 1], std::less_equal())) ||
        (end < run.end &&
         !all_hold({rows + end, rows + run.end}, rows[end], std::greater_equal()))) {
      return adapt(run);
    }
    float* const strengths = &strength[any];
    std::fill(strengths + run.first, strengths + first, 0.0F);
    adapt({first, end, 1, run.stride});
    std::fill(strengths + end, strengths + run.end, 0.0F);
  }

  /// Unlike `std::all_of`, it vectorises.
  template <class Relation>
  static bool all_hold(std::span<const float> values, float bound, Relation relation) {
    std::uint32_t holding = 0;
    for (const float value : values) {
      holding += relation(value, bound) ? 1 : 0;
    }
    return holding == values.size();
  }
};

/// The reduction to the two least distances. With one unit, the second is no member.
struct two_nearest {
  using input = float;
  using result = std::array<extreme, 2>;

  static constexpr extreme nobody{std::numeric_limits<float>::infinity(), UINT32_MAX};

  static result of(float distance, std::uint32_t member) {
    return {extreme{std::isnan(distance) ? nobody.value : distance, member}, nobody};
  }

  static result combine(const result& a, const result& b) {
    const auto nearer = [](extreme first, extreme second) {
      return std::pair(first.value, first.member) < std::pair(second.value, second.member);
    };
    return nearer(b[0], a[0]) ? result{b[0], std::min(a[0], b[1], nearer)}
                              : result{a[0], std::min(b[0], a[1], nearer)};
  }
};

}  // namespace ganglion
