#include <fmt/format.h>

#include <cmath>

#include <ganglion/error.hpp>
#include <ganglion/site.hpp>

#include "builtin_types.hpp"

namespace ganglion {

void site_type::obey(const command& order, std::span<const source_values> /*sources*/) {
  throw run_error(fmt::format("this type of site has no command '{}'", order.verb));
}

void read_site_parameters(const registry& types, std::string_view type, parameters& keys) {
  types.sites.at(type).make({.keys = &keys});
}

std::size_t site_type::connection_field(std::string_view name) const {
  const auto found = std::ranges::find(setup_.connection_fields, name);
  if (found == setup_.connection_fields.end()) {
    throw run_error(fmt::format("no command has asked this site to keep '{}'", name));
  }
  return found - setup_.connection_fields.begin();
}

namespace {

class weighted_sum_site final : public summing_site<summand::product> {
public:
  using summing_site::summing_site;

  void obey(const command& order, std::span<const source_values> sources) override {
    descent step{order.arguments};
    if (order.verb == "learn") {
      step.scale = -order.scalars.at(0) / static_cast<float>(order.arguments.lanes);
      step.momentum = order.scalars.at(1);
      step.velocity_field = connection_field("velocity");
    } else if (order.verb == "associate") {
      step.scale = order.scalars.at(0);
    } else {
      return summing_site::obey(order, sources);
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
      setup().bundles[index]->descend(sources[index], step, *order.units);
    }
  }
};

/// Defers a pull until the next distance is asked for, so the weights are passed over only once.
class squared_distance_site : public summing_site<summand::squared_difference> {
public:
  using summing_site::summing_site;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    if (!is_deferred_ || values.lanes > 1) {
      settle();
      return summing_site::evaluate(sources, units, values);
    }
    // The pass covers all units. The values of those that were not asked for are never read.
    for (std::size_t index = 0; index < sources.size(); ++index) {
      setup().bundles[index]->pull_and_measure(targets_[index].data(), strengths_.data(),
                                               sources[index].lane(0), values.data);
    }
    is_deferred_ = false;
  }

  void obey(const command& order, std::span<const source_values> sources) override {
    if (order.verb != "pull") {
      return summing_site::obey(order, sources);
    }
    strengths_.resize(setup().stride);
    targets_.resize(sources.size());
    for (std::size_t lane = 0; lane < order.arguments.lanes; ++lane) {
      settle();
      if (order.units->count() < setup().units) {
        std::ranges::fill(strengths_, 0.0F);
      }
      const float* strengths = order.arguments.lane(lane);
      for (const index_range run : order.units->runs()) {
        std::copy(strengths + run.first, strengths + run.end, &strengths_[run.first]);
      }
      for (std::size_t index = 0; index < sources.size(); ++index) {
        const float* x = sources[index].lane(lane);
        targets_[index].assign(x, x + setup().bundles[index]->slot_count());
      }
      is_deferred_ = true;
    }
  }

  void settle() override {
    for (std::size_t index = 0; is_deferred_ && index < targets_.size(); ++index) {
      setup().bundles[index]->pull(targets_[index].data(), strengths_.data());
    }
    is_deferred_ = false;
  }

private:
  bool is_deferred_ = false;
  aligned_vector<float> strengths_;
  std::vector<std::vector<float>> targets_;
};

class distance_site final : public squared_distance_site {
public:
  using squared_distance_site::squared_distance_site;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    squared_distance_site::evaluate(sources, units, values);
    for (std::size_t lane = 0; lane < values.lanes; ++lane) {
      for (std::size_t unit = units.first; unit < units.end; ++unit) {
        values.lane(lane)[unit] = std::sqrt(values.lane(lane)[unit]);
      }
    }
  }
};

/// Folds the terms w x in connection order. Without connections it gives 0, as a sum does.
template <float (*Fold)(float, float)>
class folding_site final : public site_type {
public:
  using site_type::site_type;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    std::vector<bool> has_term(units.end - units.first);
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const bundle& connections = *setup().bundles[index];
      for (auto [unit, end] = units.within(connections.reach()); unit < end; ++unit) {
        const connection_row row = connections.row(unit);
        for (std::size_t j = 0; j < row.count; ++j, has_term[unit - units.first] = true) {
          for (std::size_t lane = 0; lane < values.lanes; ++lane) {
            const float term =
                connections.field(0)[row.position(j)] * sources[index].lane(lane)[row.slot(j)];
            float& value = values.lane(lane)[unit];
            value = has_term[unit - units.first] ? Fold(value, term) : term;
          }
        }
      }
    }
  }
};

float product(float a, float b) {
  return a * b;
}

// A NaN wins, as it does in a sum.
float greater(float a, float b) {
  return b > a || std::isnan(b) ? b : a;
}

float lesser(float a, float b) {
  return b < a || std::isnan(b) ? b : a;
}

}  // namespace

void add_builtin_sites(registry& types) {
  types.sites.add<weighted_sum_site>("sum", "The sum of w x. Commands: learn, associate");
  types.sites.add<folding_site<product>>("product", "The product of w x");
  types.sites.add<folding_site<greater>>("max", "The greatest w x");
  types.sites.add<folding_site<lesser>>("min", "The least w x");
  types.sites.add<distance_site>("distance", "The root of the sum of (x - w)². Command: pull");
  types.sites.add<squared_distance_site>("squared_distance", "The sum of (x - w)². Command: pull");
}

}  // namespace ganglion
