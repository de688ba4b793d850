#include "kernels/bundles.hpp"

#include <utility>

#include "kernels/layout.hpp"

namespace ganglion {

void bundle::set_fields(aligned_vector<float> weights, std::size_t count) {
  fields_.push_back(std::move(weights));
  while (fields_.size() < count) {
    fields_.emplace_back(fields_.front().size());
  }
}

// These three define the operations. A layout overrides them only to be faster.

void bundle::pull(const float* x, const float* strengths) {
  for (std::size_t unit = reach_.first; unit < reach_.end; ++unit) {
    const connection_row connections = row(unit);
    for (std::size_t j = 0; strengths[unit] != 0 && j < connections.count; ++j) {
      float& w = field(0)[connections.position(j)];
      w = std::fma(strengths[unit], x[connections.slot(j)] - w, w);
    }
  }
}

void bundle::pull_and_measure(const float* x, const float* strengths, const float* next_x,
                              float* sums) {
  pull(x, strengths);
  accumulate(summand::squared_difference, {next_x}, {0, unit_count_}, {sums});
}

void bundle::descend(source_values x, const descent& step, const selection& units) {
  const auto descend_at = [&](std::size_t unit) {
    const connection_row connections = row(unit);
    for (std::size_t j = 0; j < connections.count; ++j) {
      float sum = 0;
      for (std::size_t lane = 0; lane < step.factors.lanes; ++lane) {
        sum = std::fma(x.lane(lane)[connections.slot(j)], step.factors.lane(lane)[unit], sum);
      }
      float change = step.scale * sum;
      if (step.velocity_field) {
        float& velocity = field(*step.velocity_field)[connections.position(j)];
        velocity = std::fma(step.momentum, velocity, change);
        change = velocity = std::fabs(velocity) < std::numeric_limits<float>::min() ? 0 : velocity;
      }
      field(0)[connections.position(j)] += change;
    }
  };
  for (const index_range run : units.runs()) {
    for (auto [unit, end] = run.within(reach_); unit < end; ++unit) {
      descend_at(unit);
    }
  }
}

std::unique_ptr<bundle> make_bundle(const bundle_setup& setup) {
  if (setup.wires->shared_weights() != nullptr) {
    return make_shared_bundle(setup);
  }
  if (!setup.wires->is_full()) {
    return make_sparse_bundle(setup);
  }
  if (is_stored_dense(setup.members.size())) {
    return make_dense_bundle(setup);
  }
  return setup.wires->has_holes() ? make_sparse_bundle(setup) : make_narrow_bundle(setup);
}

}  // namespace ganglion
