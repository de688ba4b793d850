#include <array>
#include <cmath>

#include "kernels/bundles.hpp"
#include "kernels/source_order.hpp"

namespace ganglion {

namespace {

/// It stores only the slices that its projection reaches, so that a small projection into a large
/// layer is small. Within it, rows count from the first of those.
class sparse_bundle final : public bundle {
public:
  sparse_bundle(const bundle_setup& setup, index_range reach)
      : bundle(setup.members.size(), setup.slots->count, reach),
        kernels_(setup.kernels),
        tile_units_(source_order::tile_units_for(slot_count())) {
    const wiring& wires = *setup.wires;
    const auto members = setup.members.first(reach.end).subspan(reach.first);
    // With room for chance, so that growing seldom copies.
    const double expected = wires.mean_fan_in() * static_cast<double>(members.size());
    aligned_vector<float> weights;
    weights.reserve(static_cast<std::size_t>(expected + 4 * std::sqrt(expected)));
    slots_.reserve(weights.capacity());
    row_starts_.reserve(members.size() + 1);

    std::array<std::vector<connection>, slice_units> sources;
    std::vector<float> drawn;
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
        const connection_row connections = stored_row(first + i);
        wires.weights_of(members[first + i], sources.at(i), drawn);
        for (std::size_t j = 0; j < connections.count; ++j) {
          slots_[connections.position(j)] = setup.slots->slot_of(sources.at(i)[j].source);
          weights[connections.position(j)] = drawn[j];
        }
      }
    }
    slices_.push_back({row_starts_.back(), 0});
    set_fields(std::move(weights), setup.fields);
    if (setup.may_move_rows && setup.fields == 1 &&
        slot_count() >= source_order::worthwhile_slots_min) {
      orders_.resize((members.size() + tile_units_ - 1) / tile_units_);
      for (std::size_t index = 0; index < orders_.size(); ++index) {
        orders_[index].try_to_sort(tile(index), slot_count());
      }
    }
  }

  connection_row row(std::size_t unit) const override {
    if (!reaches(unit)) {
      return {};
    }
    restore_tile_of(unit - reach().first);
    return stored_row(unit - reach().first);
  }

  std::size_t fan_in(std::size_t unit) const override {
    return reaches(unit) ? stored_row(unit - reach().first).count : 0;
  }

  void accumulate(summand term, source_values x, index_range units,
                  lane_table<float> sums) const override {
    const auto [first, end] = units.within(reach());
    sums.data += reach().first;
    for (std::size_t from = first; from < end;) {
      const std::size_t own = from - reach().first;
      const std::size_t count = std::min(end - from, tile_units_ - (own & (tile_units_ - 1)));
      accumulate_in_tile(term, x, {own, own + count}, sums);
      from += count;
    }
  }

  // The unit's slice is laid out anew, and those after it move up.
  bool try_to_replace_row(std::size_t unit, std::span<const std::uint32_t> slots) override {
    const std::size_t own = unit - reach().first;
    restore_tile_of(own);
    const std::size_t first = own / slice_units * slice_units;
    std::vector<connection_row> before;
    for (std::size_t each = first; each < std::min(first + slice_units, row_starts_.size() - 1);
         ++each) {
      before.push_back(stored_row(each));
    }
    const std::size_t old_end = row_starts_[first + before.size()];
    set_row_length(own, slots.size());
    move_slice(slots_, own, before, old_end);
    for (aligned_vector<float>& values : fields()) {
      move_slice(values, own, before, old_end);
    }
    for (std::size_t j = 0; j < slots.size(); ++j) {
      slots_[stored_row(own).position(j)] = slots[j];
    }
    return true;
  }

private:
  bool reaches(std::size_t unit) const { return unit >= reach().first && unit < reach().end; }

  connection_row stored_row(std::size_t unit) const {
    return sparse_tile{{}, slots_, row_starts_, slices_}.row(unit);
  }

  sparse_tile tile(std::size_t index) const {
    const std::size_t first = index * tile_units_;
    const auto starts = std::span(row_starts_)
                            .subspan(first, std::min(tile_units_ + 1, row_starts_.size() - first));
    const std::size_t count = starts.back() - starts.front();
    return {std::span(fields().front()).subspan(starts.front(), count),
            std::span(slots_).subspan(starts.front(), count), starts,
            std::span(slices_).subspan(first / slice_units)};
  }

  void restore_tile_of(std::size_t unit) const {
    if (!orders_.empty() && orders_[unit / tile_units_].is_in_force()) {
      orders_[unit / tile_units_].restore(tile(unit / tile_units_));
    }
  }

  void accumulate_in_tile(summand term, source_values x, index_range units,
                          lane_table<float> sums) const {
    const std::size_t index = units.first / tile_units_;
    if (!orders_.empty() && term == summand::product &&
        units.end - units.first == tile(index).unit_count()) {
      source_order& order = orders_[index];
      if (!order.is_in_force() && order.has_rested()) {
        order.try_to_sort(tile(index), slot_count());
      }
      if (order.is_in_force()) {
        for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
          order.accumulate(*kernels_, tile(index), x.lane(lane), sums.lane(lane) + units.first);
        }
        return;
      }
    }
    restore_tile_of(units.first);
    const sparse_weights weights{field(0), slots_.data(), row_starts_.data(), slices_.data()};
    for (std::size_t lane = 0; lane < sums.lanes; ++lane) {
      kernels_->accumulate_sparse(term, weights, units, x.lane(lane), sums.lane(lane));
    }
  }

  void set_row_length(std::size_t own, std::size_t length) {
    const std::size_t growth = length - stored_row(own).count;  // It may wrap.
    for (std::size_t& start : std::span(row_starts_).subspan(own + 1)) {
      start += growth;
    }
    const std::size_t slice = own / slice_units;
    for (sparse_slice& later : std::span(slices_).subspan(slice + 1)) {
      later.start += growth;
    }
    const std::size_t end = (slice + 1) * slice_units;
    std::size_t shared = end < row_starts_.size() ? length : 0;
    for (std::size_t each = slice * slice_units; shared > 0 && each < end; ++each) {
      shared = std::min(shared, stored_row(each).count);
    }
    slices_[slice].shared_count = shared;
  }

  /// Puts the values of the slice's other rows where they now belong.
  template <class Value>
  void move_slice(aligned_vector<Value>& values, std::size_t own,
                  std::span<const connection_row> before, std::size_t old_end) {
    const std::size_t first = own / slice_units * slice_units;
    const std::size_t start = row_starts_[first];
    const std::size_t end = row_starts_[first + before.size()];
    const std::vector<Value> old(values.begin() + start, values.begin() + old_end);
    if (end > old_end) {
      values.insert(values.begin() + old_end, end - old_end, Value());
    } else {
      values.erase(values.begin() + end, values.begin() + old_end);
    }
    for (std::size_t rank = 0; rank < before.size(); ++rank) {
      const connection_row now = stored_row(first + rank);
      for (std::size_t j = 0; j < now.count; ++j) {
        values[now.position(j)] =
            first + rank == own ? Value() : old[before[rank].position(j) - start];
      }
    }
  }

  const kernel_set* kernels_;
  std::size_t tile_units_;
  // Reading may change the order in which the connections lie.
  mutable aligned_vector<std::uint32_t> slots_;
  mutable std::vector<source_order> orders_;  ///< By tile. Empty if none may leave its slices.
  std::vector<std::size_t> row_starts_{0};
  std::vector<sparse_slice> slices_;
};

}  // namespace

std::unique_ptr<bundle> make_sparse_bundle(const bundle_setup& setup) {
  index_range reach = setup.wires->reach_among(setup.members);
  reach = {
      reach.first / slice_units * slice_units,
      std::min((reach.end + slice_units - 1) / slice_units * slice_units, setup.members.size())};
  return std::make_unique<sparse_bundle>(setup, reach);
}

}  // namespace ganglion
