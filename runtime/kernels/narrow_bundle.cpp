#include "kernels/bundles.hpp"
#include "kernels/kernels.hpp"
#include "kernels/layout.hpp"

namespace ganglion {

namespace {

/// A complete projection into too few units to fill a panel. Each unit's weights lie together.
class narrow_bundle final : public bundle {
public:
  explicit narrow_bundle(const bundle_setup& setup)
      : bundle(setup.members.size(), setup.slots->count, {0, setup.members.size()}),
        kernels_(setup.kernels) {
    aligned_vector<float> weights;
    weights.reserve(unit_count() * slot_count());
    for (const std::uint32_t member : setup.members) {
      for (std::uint32_t source = 0; source < slot_count(); ++source) {
        weights.push_back(setup.wires->weight(member, {source, source, source}));
      }
    }
    set_fields(std::move(weights), setup.fields);
  }

  connection_row row(std::size_t unit) const override {
    return {.count = slot_count(), .tail_start = unit * slot_count()};
  }

  // The dense kernel does the work, on a panel that all of a thread's blocks borrow in turn.
  void accumulate(summand term, source_values x, index_range /*units*/,
                  lane_table<float> sums) const override {
    constexpr std::size_t sources_at_once = 256;
    thread_local aligned_vector<float> panel(sources_at_once * panel_units);
    thread_local aligned_vector<float> totals;
    totals.assign(sums.lanes * panel_units, 0);
    const lane_table<float> wide{totals.data(), sums.lanes, panel_units};
    copy_lanes(sums, wide);
    for (std::size_t first = 0; first < slot_count(); first += sources_at_once) {
      const std::size_t count = std::min(sources_at_once, slot_count() - first);
      float* const lines = panel.data();
      for (std::size_t unit = 0; unit < unit_count(); ++unit) {
        const float* const weights = field(0) + unit * slot_count() + first;
        for (std::size_t source = 0; source < count; ++source) {
          lines[source * panel_units + unit] = weights[source];
        }
      }
      kernels_->accumulate_dense(term, {lines, count, {0, 1}, nullptr},
                                 {x.lane(0) + first, x.lane_stride}, wide);
    }
    copy_lanes(wide, sums);
  }

  void descend(source_values x, const descent& step, const selection& units) override {
    units.for_each([&](std::size_t unit) {
      const std::size_t start = unit * slot_count();
      kernels_->descend_row(
          {unit, slot_count(), field(0) + start,
           step.velocity_field ? field(*step.velocity_field) + start : nullptr, x},
          step);
    });
  }

private:
  void copy_lanes(lane_table<float> from, lane_table<float> to) const {
    for (std::size_t unit = 0; unit < unit_count(); ++unit) {
      for (std::size_t lane = 0; lane < from.lanes; ++lane) {
        to.lane(lane)[unit] = from.lane(lane)[unit];
      }
    }
  }

  const kernel_set* kernels_;
};

}  // namespace

std::unique_ptr<bundle> make_narrow_bundle(const bundle_setup& setup) {
  return std::make_unique<narrow_bundle>(setup);
}

}  // namespace ganglion
