#include <ganglion/site.hpp>

#include <algorithm>

#include "builtin_types.hpp"

namespace ganglion {

namespace {

/// Takes its projections two by two, and pairs each connection of the first with the one at the
/// same place in the second. It sums (w w')(x x'). A connection without a partner gives w x.
class pairs_site final : public site_type {
public:
  using site_type::site_type;

  void evaluate(std::span<const source_values> sources, index_range units,
                lane_table<float> values) override {
    lanes_ = values.lanes;
    ones_.assign(lanes_, 1);
    sums_.resize(lanes_);
    by_slot_.resize(sources.size());
    for (std::size_t index = 0; index < sources.size(); ++index) {
      put_lanes_together(index, sources[index]);
    }
    for (std::size_t unit = units.first; unit < units.end; ++unit) {
      std::ranges::fill(sums_, 0.0F);
      for (std::size_t index = 0; index < sources.size(); index += 2) {
        add_pairs(side_of(index, unit), side_of(index + 1, unit));
      }
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        values.lane(lane)[unit] = sums_[lane];
      }
    }
  }

private:
  struct side {
    connection_row row;
    const float* weights = nullptr;
    const float* values = nullptr;
  };

  /// A pair then takes a few vector instructions for all its lanes.
  void put_lanes_together(std::size_t index, source_values x) {
    const std::size_t slots = setup().bundles[index]->slot_count();
    std::vector<float>& together = by_slot_[index];
    together.resize(slots * lanes_);
    for (std::size_t slot = 0; slot < slots; ++slot) {
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        together[slot * lanes_ + lane] = x.lane(lane)[slot];
      }
    }
  }

  side side_of(std::size_t index, std::size_t unit) const {
    if (index == by_slot_.size()) {
      return {};
    }
    const bundle& connections = *setup().bundles[index];
    if (unit < connections.reach().first || unit >= connections.reach().end) {
      return {};
    }
    return {connections.row(unit), connections.field(0), by_slot_[index].data()};
  }

  std::pair<float, const float*> factor(const side& of, std::size_t j) const {
    if (j >= of.row.count) {
      return {1.0F, ones_.data()};
    }
    return {of.weights[of.row.position(j)], of.values + of.row.slot(j) * lanes_};
  }

  void add_pairs(const side& first, const side& second) {
    float* const sums = sums_.data();
    for (std::size_t j = 0; j < std::max(first.row.count, second.row.count); ++j) {
      const auto [w, x] = factor(first, j);
      const auto [v, y] = factor(second, j);
      const float weight = w * v;
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        sums[lane] += weight * (x[lane] * y[lane]);
      }
    }
  }

  std::size_t lanes_ = 1;
  std::vector<std::vector<float>> by_slot_;  ///< For each bundle.
  std::vector<float> ones_;
  std::vector<float> sums_;
};

}  // namespace

void add_pairs_site(registry& types) {
  types.sites.add<pairs_site>("pairs", "The sum of products of two projections' terms, in order");
}

}  // namespace ganglion
