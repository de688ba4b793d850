#include "kernels/bundles.hpp"
#include "kernels/integer_weights.hpp"
#include "kernels/layout.hpp"

namespace ganglion {

namespace {

class dense_bundle final : public bundle {
public:
  dense_bundle(const wiring& wires, std::span<const std::uint32_t> members, std::size_t sources,
               std::size_t fields, const kernel_set& kernels)
      : bundle(members.size(), sources, {0, members.size()}),
        kernels_(&kernels),
        integers_(members.size(), kernels) {
    if (wires.has_holes()) {
      holes_.assign(members.begin(), members.end());
      holes_.resize(padded_units(members.size()), members.back());
    }
    const float* sole = wires.sole_weight();
    aligned_vector<float> weights(padded_units(members.size()) * sources,
                                  sole != nullptr ? *sole : 0);
    std::vector<connection> all;
    std::vector<float> drawn;
    for (std::uint32_t source = 0; sole == nullptr && source < sources; ++source) {
      all.push_back({source, source, source});
    }
    for (std::size_t unit = 0; sole == nullptr && unit < members.size(); ++unit) {
      const connection_row connections = row(unit);
      wires.weights_of(members[unit], all, drawn);
      for (std::size_t j = 0; j < connections.count; ++j) {
        weights[connections.position(j)] = drawn[connections.slot(j)];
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
    if (units.count() < unit_count()) {
      bundle::descend(x, step, units);
    } else if (!try_to_descend_in_bytes(*kernels_, all_weights(), x, step)) {
      kernels_->descend_dense(all_weights(),
                              step.velocity_field ? field(*step.velocity_field) : nullptr, x, step);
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

}  // namespace

std::unique_ptr<bundle> make_dense_bundle(const bundle_setup& setup) {
  return std::make_unique<dense_bundle>(*setup.wires, setup.members, setup.slots->count,
                                        setup.fields, *setup.kernels);
}

}  // namespace ganglion
