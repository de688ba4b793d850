// Stores that keep nothing for each connection.

#include "kernels/bundles.hpp"
#include "kernels/convolution_store.hpp"

namespace ganglion {

namespace {

/// Its weights do not learn: many PEs would have to agree on each change.
class fixed_bundle : public bundle {
public:
  bool is_shared() const final { return true; }
  void pull(const float* /*x*/, const float* /*strengths*/) final {}
  void descend(source_values /*x*/, const descent& /*step*/, const selection& /*units*/) final {}

protected:
  using bundle::bundle;
};

class branch_bundle final : public fixed_bundle {
public:
  branch_bundle(float weight, std::size_t units, std::size_t fields, const kernel_set& kernels)
      : fixed_bundle(units, units, {0, units}), kernels_(&kernels), weight_(weight) {
    set_fields({weight}, fields);
  }

  connection_row row(std::size_t unit) const override {
    slot_ = static_cast<std::uint32_t>(unit);
    fields().front().front() = weight_;
    return {.count = 1, .slots = &slot_};
  }

  void accumulate(summand term, source_values x, index_range units,
                  lane_table<float> sums) const override {
    constexpr std::uint32_t first_slot = 0;
    constexpr std::size_t first_weight = 0;
    const shared_run all{{&first_slot, 1}, &first_weight, &weight_, true, false};
    for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
      kernels_->accumulate_shared(term, all, units, x.lane(lane), sums.lane(lane));
    }
  }

private:
  const kernel_set* kernels_;
  float weight_;
  mutable std::uint32_t slot_ = 0;
};

/// Keeps only where runs of like units start and end, and asks the wiring for each run's first row.
class shared_bundle final : public fixed_bundle {
public:
  explicit shared_bundle(const bundle_setup& setup)
      : fixed_bundle(setup.members.size(), setup.slots->count,
                     setup.wires->reach_among(setup.members)),
        wires_(setup.wires),
        members_(setup.members),
        slots_(setup.slots),
        kernels_(setup.kernels) {
    set_fields(aligned_vector<float>(find_runs()), setup.fields);
    if (convolution_store::suits(setup)) {
      convolution_.emplace(setup);
    }
  }

  connection_row row(std::size_t unit) const override {
    spell_out(unit);
    const std::size_t count = row_.slots.size();
    for (std::size_t j = 0; j < count; ++j) {
      fields().front()[j] = (*wires_->shared_weights())[row_.weight_indices[j]];
    }
    return {.count = count - (wires_->has_holes() ? 1 : 0),
            .slots = row_.slots.data(),
            .hole = wires_->has_holes() ? members_[unit] : SIZE_MAX};
  }

  void accumulate(summand term, source_values x, index_range units,
                  lane_table<float> sums) const override {
    if (convolution_ && term == summand::product) {
      for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
        convolution_->accumulate(x.lane(lane), units, sums.lane(lane));
      }
      return;
    }
    for (auto each = std::ranges::upper_bound(runs_, units.first, {}, &run::end);
         each != runs_.end() && each->first < units.end; ++each) {
      spell_out(each->first);
      const shared_run whole{row_.slots,
                             row_.weight_indices.data(),
                             wires_->shared_weights()->data(),
                             each->slots_move,
                             each->weights_move,
                             wires_->has_holes() ? &members_[each->first] : nullptr};
      const index_range part{std::max<std::size_t>(units.first, each->first) - each->first,
                             std::min<std::size_t>(units.end, each->end) - each->first};
      for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
        kernels_->accumulate_shared(term, whole, part, x.lane(lane), sums.lane(lane) + each->first);
      }
    }
  }

private:
  struct run {
    std::uint32_t first;
    std::uint32_t end;
    bool slots_move = false;
    bool weights_move = false;
  };

  /// With its hole filled in.
  struct spelt_row {
    std::size_t unit = SIZE_MAX;
    std::vector<std::uint32_t> slots;
    std::vector<std::size_t> weight_indices;
  };

  void spell_out(std::size_t unit) const {
    if (std::exchange(row_.unit, unit) == unit) {
      return;
    }
    const std::uint32_t member = members_[unit];
    wires_->connections_of(member, connections_);
    if (wires_->has_holes()) {
      connections_.insert(connections_.begin() + member, {member, member, member});
    }
    row_.slots.clear();
    row_.weight_indices.clear();
    for (std::size_t j = 0; j < connections_.size(); ++j) {
      const connection& one = connections_[j];
      const bool follows = j > 0 && one.source == connections_[j - 1].source + 1;
      row_.slots.push_back(follows ? row_.slots.back() + 1 : slots_->slot_of(one.source));
      row_.weight_indices.push_back(wires_->shared_index(member, one));
    }
  }

  /// Whether each of `next` is `step` more than its like in `last`.
  template <class Index>
  static bool follows(const std::vector<Index>& last, const std::vector<Index>& next, bool step) {
    return std::ranges::equal(last, next,
                              [&](Index a, Index b) { return b == a + (step ? 1 : 0); });
  }

  /// Lengthens the last run by the unit in `row_`, if that follows `last` as the others do.
  bool try_to_lengthen(const spelt_row& last) {
    if (runs_.empty() || runs_.back().end != row_.unit) {
      return false;
    }
    run longer = runs_.back();
    if (longer.end++ == longer.first + 1) {
      longer.slots_move = row_.slots.front() != last.slots.front();
      longer.weights_move = row_.weight_indices.front() != last.weight_indices.front();
    }
    const bool fits = follows(last.slots, row_.slots, longer.slots_move) &&
                      follows(last.weight_indices, row_.weight_indices, longer.weights_move);
    runs_.back() = fits ? longer : runs_.back();
    return fits;
  }

  /// Returns the length of the longest row.
  std::size_t find_runs() {
    // This spares a pass over all pairs, which for one weight could be trillions.
    const bool all_are_alike = wires_->has_one_row() && wires_->shares_by_source();
    std::size_t longest = 0;
    spelt_row last;
    for (auto unit = static_cast<std::uint32_t>(reach().first); unit < reach().end; ++unit) {
      if (!wires_->reaches(members_[unit])) {
        continue;
      }
      if (all_are_alike && !runs_.empty()) {
        if (runs_.back().end != unit) {
          runs_.push_back({unit, unit});
        }
        ++runs_.back().end;
        continue;
      }
      spell_out(unit);
      longest = std::max(longest, row_.slots.size());
      if (!row_.slots.empty() && !try_to_lengthen(last)) {
        runs_.push_back({unit, unit + 1});
      }
      last = row_;
    }
    return longest;
  }

  wiring::pointer wires_;
  std::span<const std::uint32_t> members_;
  std::shared_ptr<const latch_layout> slots_;
  const kernel_set* kernels_;
  std::vector<run> runs_;
  mutable std::vector<connection> connections_;
  mutable spelt_row row_;
  mutable std::optional<convolution_store> convolution_;
};

}  // namespace

std::unique_ptr<bundle> make_shared_bundle(const bundle_setup& setup) {
  return std::make_unique<shared_bundle>(setup);
}

std::unique_ptr<bundle> make_branch_bundle(float weight, std::size_t units, std::size_t fields,
                                           const kernel_set& kernels) {
  return std::make_unique<branch_bundle>(weight, units, fields, kernels);
}

}  // namespace ganglion
