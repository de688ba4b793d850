#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include <ganglion/error.hpp>
#include <ganglion/topology.hpp>

#include "size_limit.hpp"

namespace ganglion {

namespace {

/// A corner's direction from its controller. Corners go round in Gray code, so that those side by
/// side are linked, and alternate levels are turned, so that fewer links overlap.
position locate_on_circle(std::size_t corner, std::size_t corners, std::size_t level) {
  std::size_t place = 0;
  for (; corner != 0; corner >>= 1U) {
    place ^= corner;
  }
  const double turn = static_cast<double>(place) + (level % 2 == 0 ? 0 : 0.5);
  const double angle = 2 * std::numbers::pi * turn / static_cast<double>(corners);
  return {-std::cos(angle), -std::sin(angle)};
}

/// J. Mohan Kumar and L. M. Patnaik, "Efficient Implementation of Bidirectional Associative
/// Memories on the Extended Hypercube", section III.
class extended_hypercube final : public topology {
public:
  extended_hypercube(std::size_t k, std::size_t levels) : k_(k), levels_(levels) {
    for (std::size_t level = 0; level <= levels; ++level) {
      level_starts_.push_back(level_starts_.back() + (std::size_t{1} << (k * (levels - level))));
    }
  }

  std::string name() const override { return fmt::format("EH({},{})", k_, levels_); }
  std::size_t pe_count() const override { return level_starts_[1]; }
  std::size_t node_count() const override { return level_starts_.back(); }
  node_id host_node() const override { return node_at({levels_, 0}); }

  std::vector<node_id> neighbours(node_id node) const override {
    const auto [level, rank] = seat_of(node);
    std::vector<node_id> result;
    for (std::size_t child = 0; level > 0 && child < cube_size(); ++child) {
      result.push_back(node_at({level - 1, (rank << k_) + child}));
    }
    if (level < levels_) {
      for (std::size_t bit = 0; bit < k_; ++bit) {
        result.push_back(node_at({level, rank ^ (std::size_t{1} << bit)}));
      }
      result.push_back(node_at({level + 1, rank >> k_}));
    }
    std::ranges::sort(result);
    return result;
  }

  // A packet goes down if its target is below, across if it is below a neighbour, and else up.
  hop next_hop(node_id here, node_id target) const override {
    const seat from = seat_of(here);
    const seat to = seat_of(target);
    const seat above{from.level + 1, from.rank >> k_};
    const node_id level_end = node_at({to.level + 1, 0});
    if (to.level > from.level) {
      return {node_at(above), level_end};
    }
    const std::size_t shift = k_ * (from.level - to.level);
    const std::size_t ancestor = to.rank >> shift;
    if (ancestor == from.rank) {
      const std::size_t child = to.rank >> (shift - k_);
      return {node_at({from.level - 1, child}), node_at({to.level, (child + 1) << (shift - k_)})};
    }
    if (ancestor >> k_ != above.rank) {
      const node_id cube_start = node_at({to.level, above.rank << (shift + k_)});
      return {node_at(above), target < cube_start ? cube_start : level_end};
    }
    const bool adjacent = std::has_single_bit(ancestor ^ from.rank);
    return {node_at(adjacent ? seat{from.level, ancestor} : above),
            node_at({to.level, (ancestor + 1) << shift})};
  }

  /// The top controller is "0", and each level below adds a digit to its parent's address.
  std::string address(node_id node) const override {
    const auto [level, rank] = seat_of(node);
    std::string digits = "0";
    for (std::size_t digit = levels_ - level; digit-- > 0;) {
      digits += fmt::format(".{}", (rank >> (k_ * digit)) % cube_size());
    }
    return digits;
  }

  // Each cube is drawn around its controller, on a circle wide enough for the cubes below.
  position locate(node_id node) const override {
    auto [level, rank] = seat_of(node);
    const double spread = std::max(1.0, static_cast<double>(cube_size()) / 5);
    position result;
    for (; level < levels_; ++level, rank >>= k_) {
      const double radius = spread * std::pow(2 * spread + 0.6, static_cast<double>(level));
      const position toward = locate_on_circle(rank % cube_size(), cube_size(), level);
      result = {result.x + radius * toward.x, result.y + radius * toward.y};
    }
    return result;
  }

  distances measure() const override { return measure_from(1); }
  std::size_t level(node_id node) const override { return seat_of(node).level; }

private:
  struct seat {
    std::size_t level;
    std::size_t rank;
  };

  std::size_t cube_size() const { return std::size_t{1} << k_; }
  node_id node_at(seat at) const { return id_at<node_id>(level_starts_[at.level] + at.rank); }

  seat seat_of(node_id node) const {
    std::size_t level = 0;
    while (index_of(node) >= level_starts_[level + 1]) {
      ++level;
    }
    return {level, index_of(node) - level_starts_[level]};
  }

  std::size_t k_;
  std::size_t levels_;
  std::vector<std::size_t> level_starts_{0};
};

}  // namespace

std::unique_ptr<topology> make_extended_hypercube(std::size_t k, std::size_t levels) {
  const auto name = fmt::format("EH({},{})", k, levels);
  if (k == 0 || levels == 0) {
    throw input_error(name + " has no cube; k and levels start at 1");
  }
  require_pe_count(std::exp2(static_cast<double>(k) * static_cast<double>(levels)), name);
  return std::make_unique<extended_hypercube>(k, levels);
}

}  // namespace ganglion
