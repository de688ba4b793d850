#include "kernels/bundles.hpp"

#include <utility>

#include "kernels/integer_weights.hpp"
#include "kernels/kernels.hpp"
#include "kernels/layout.hpp"
#include "kernels/shared_bundles.hpp"

namespace ganglion {

void bundle::set_fields(aligned_vector<float> weights, std::size_t count) {
  fields_.push_back(std::move(weights));
  while (fields_.size() < count) {
    fields_.emplace_back(fields_.front().size());
  }
}

// These three define the operations. A layout overrides them only to be faster.

void bundle::pull(const float* x, const float* strengths) {
  for (std::size_t unit = 0; unit < unit_count_; ++unit) {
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
  units.for_each([&](std::size_t unit) {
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
  });
}

namespace {

class dense_bundle final : public bundle {
public:
  dense_bundle(const wiring& wires, std::span<const std::uint32_t> members, std::size_t sources,
               std::size_t fields, const kernel_set& kernels)
      : bundle(members.size(), sources), kernels_(&kernels), integers_(members.size(), kernels) {
    if (wires.has_holes()) {
      holes_.assign(members.begin(), members.end());
      holes_.resize(padded_units(members.size()), members.back());
    }
    const float* sole = wires.sole_weight();
    aligned_vector<float> weights(padded_units(members.size()) * sources,
                                  sole != nullptr ? *sole : 0);
    for (std::size_t unit = 0; sole == nullptr && unit < members.size(); ++unit) {
      const connection_row connections = row(unit);
      for (std::size_t j = 0; j < connections.count; ++j) {
        const auto source = static_cast<std::uint32_t>(connections.slot(j));
        weights[connections.position(j)] = wires.weight(members[unit], {source, source, source});
      }
    }
    set_fields(std::move(weights), fields);
  }

  connection_row row(std::size_t unit) const override {
    return {.count = slot_count() - (holes_.empty() ? 0 : 1),
            .head_count = slot_count(),
            .head_start = unit / panel_units * panel_units * slot_count() + unit % panel_units,
            .head_step = panel_units,
            .hole = holes_.empty() ? SIZE_MAX : holes_[unit]};
  }

  void accumulate(summand term, source_values x, index_range units,
                  lane_table<float> sums) const override {
    const dense_weights<const float> weights{field(0), slot_count(), panels_of(units),
                                             holes_.empty() ? nullptr : holes_.data()};
    if (term != summand::product || !integers_.try_to_accumulate(weights, openings(), x, sums)) {
      kernels_->accumulate_dense(term, weights, x, sums);
    }
  }

  void pull(const float* x, const float* strengths) override {
    pull_and_measure(x, strengths, nullptr, nullptr);
  }

  void pull_and_measure(const float* x, const float* strengths, const float* next_x,
                        float* sums) override {
    if (!holes_.empty() && next_x != nullptr) {
      return bundle::pull_and_measure(x, strengths, next_x, sums);
    }
    // Each pass starts where the last one ended, among the weights that are still in the cache.
    backward_ = !backward_;
    kernels_->pull_dense(all_weights(), {x, strengths, next_x, sums, backward_});
  }

  void descend(source_values x, const descent& step, const selection& units) override {
    if (units.count() == unit_count()) {
      kernels_->descend_dense(all_weights(),
                              step.velocity_field ? field(*step.velocity_field) : nullptr, x, step);
    } else {
      bundle::descend(x, step, units);
    }
  }

private:
  static index_range panels_of(index_range units) {
    return {units.first / panel_units, (units.end + panel_units - 1) / panel_units};
  }
  dense_weights<float> all_weights() {
    return {field(0), slot_count(), panels_of({0, unit_count()})};
  }

  const kernel_set* kernels_;
  mutable integer_weights integers_;
  /// A hole has a weight, which commands may change. Nothing reads it.
  std::vector<std::uint32_t> holes_;
  bool backward_ = false;
};

class sparse_bundle final : public bundle {
public:
  sparse_bundle(const wiring& wires, std::span<const std::uint32_t> members,
                const latch_layout& slots, std::size_t fields, const kernel_set& kernels)
      : bundle(members.size(), slots.count),
        kernels_(&kernels),
        bands_(bands_for(slots.count, wires.mean_fan_in())) {
    // With room for chance, so that growing seldom copies. Untouched pages cost nothing.
    const double expected = wires.mean_fan_in() * static_cast<double>(members.size());
    aligned_vector<float> weights;
    weights.reserve(static_cast<std::size_t>(expected + 4 * std::sqrt(expected)));
    slots_.reserve(weights.capacity());
    row_starts_.reserve(members.size() + 1);

    std::array<std::vector<connection>, slice_units> sources;
    for (std::size_t first = 0; first < members.size(); first += slice_units) {
      const std::size_t units = std::min(slice_units, members.size() - first);
      std::size_t shared = units == slice_units ? std::numeric_limits<std::uint32_t>::max() : 0;
      for (std::size_t i = 0; i < units; ++i) {
        wires.connections_of(members[first + i], sources.at(i));
        row_starts_.push_back(row_starts_.back() + sources.at(i).size());
        shared = std::min(shared, sources.at(i).size());
      }
      slices_.push_back({row_starts_[first], shared});
      weights.resize(row_starts_.back());
      slots_.resize(row_starts_.back());
      for (std::size_t i = 0; i < units; ++i) {
        const connection_row connections = row(first + i);
        for (std::size_t j = 0; j < connections.count; ++j) {
          const connection& one = sources.at(i)[j];
          slots_[connections.position(j)] = slots.slot_of(one.source);
          weights[connections.position(j)] = wires.weight(members[first + i], one);
        }
      }
    }
    slices_.push_back({row_starts_.back(), 0});
    set_fields(std::move(weights), fields);
  }

  connection_row row(std::size_t unit) const override {
    const std::size_t rank = unit % slice_units;
    const auto [start, shared] = slices_[unit / slice_units];
    return {.count = row_starts_[unit + 1] - row_starts_[unit],
            .head_count = shared,
            .head_start = start + rank,
            .head_step = slice_units,
            .tail_start = row_starts_[unit] + shared * (slice_units - rank),
            .slots = slots_.data()};
  }

  void accumulate(summand term, source_values x, index_range units,
                  lane_table<float> sums) const override {
    const sparse_weights weights{field(0), slots_.data(), row_starts_.data(), slices_.data(),
                                 bands_};
    for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
      kernels_->accumulate_sparse(term, weights, units, x.lane(lane), sums.lane(lane));
    }
  }

private:
  static std::size_t bands_for(std::size_t sources, double fan_in) {
    constexpr std::size_t cached_sources = std::size_t{1} << 18U;  // A megabyte, for the L2 cache.
    constexpr double connections_min = 8;  // With fewer, a pass costs more than it saves.
    const auto bands_max = static_cast<std::size_t>(std::max(1.0, fan_in / connections_min));
    return std::min(sources / cached_sources + 1, bands_max);
  }

  const kernel_set* kernels_;
  std::size_t bands_;
  aligned_vector<std::uint32_t> slots_;
  std::vector<std::size_t> row_starts_{0};
  std::vector<sparse_slice> slices_;
};

}  // namespace

std::unique_ptr<bundle> make_bundle(const wiring& wires, std::span<const std::uint32_t> members,
                                    const latch_layout& slots, std::size_t fields,
                                    const kernel_set& kernels) {
  if (wires.shared_weights() != nullptr) {
    return make_shared_bundle(wires, members, slots, fields, kernels);
  }
  if (wires.is_full() && is_stored_dense(members.size())) {
    return std::make_unique<dense_bundle>(wires, members, slots.count, fields, kernels);
  }
  return std::make_unique<sparse_bundle>(wires, members, slots, fields, kernels);
}

}  // namespace ganglion
