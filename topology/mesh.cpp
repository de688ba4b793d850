// Rings, grids and tori: one or two axes, each with or without wrapping.

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/topology.hpp>

#include "size_limit.hpp"

namespace ganglion {

namespace {

struct axis {
  std::size_t size;
  bool wraps;

  struct move {
    std::size_t next;
    std::size_t end;  ///< Targets up to here take the same move.
  };

  /// The shorter way round; upward on a tie.
  move toward(std::size_t here, std::size_t target) const {
    const std::size_t up = here + 1 < size ? here + 1 : 0;
    const std::size_t down = (here > 0 ? here : size) - 1;
    const std::size_t side_end = target < here ? here : size;
    if (!wraps) {
      return {target < here ? down : up, side_end};
    }
    const std::size_t ahead = target + (target < here ? size : 0) - here;
    if (ahead <= size / 2) {
      return {up, std::min(side_end, target + size / 2 - ahead + 1)};
    }
    return {down, side_end};
  }

  std::vector<std::size_t> beside(std::size_t here) const {
    std::vector<std::size_t> result;
    if (here + 1 < size || (wraps && size > 2)) {
      result.push_back((here + 1) % size);
    }
    if (here > 0 || (wraps && size > 2)) {
      result.push_back((here + size - 1) % size);
    }
    return result;
  }

  std::size_t distance(std::size_t from, std::size_t to) const {
    const std::size_t apart = std::max(from, to) - std::min(from, to);
    return wraps ? std::min(apart, size - apart) : apart;
  }

  std::size_t diameter() const { return wraps ? size / 2 : size - 1; }

  /// Over all ordered pairs, a place and itself included.
  double mean_distance() const {
    const auto n = static_cast<double>(size);
    const std::size_t round_trip_total = size * size / 4;
    return wraps ? static_cast<double>(round_trip_total) / n : (n * n - 1) / (3 * n);
  }
};

/// Routes go to the target's row first, and then along it.
class mesh : public topology {
public:
  mesh(std::size_t rows, std::size_t cols, bool wraps) : rows_{rows, wraps}, cols_{cols, wraps} {}

  std::string name() const override {
    return fmt::format("{}x{} {}", rows_.size, cols_.size, rows_.wraps ? "torus" : "grid");
  }

  std::size_t pe_count() const override { return rows_.size * cols_.size; }

  std::vector<node_id> neighbours(node_id node) const override {
    std::vector<node_id> result;
    for (const auto row : rows_.beside(row_of(node))) {
      result.push_back(at(row, col_of(node)));
    }
    for (const auto col : cols_.beside(col_of(node))) {
      result.push_back(at(row_of(node), col));
    }
    std::ranges::sort(result);
    return result;
  }

  hop next_hop(node_id here, node_id target) const override {
    if (row_of(here) != row_of(target)) {
      const auto move = rows_.toward(row_of(here), row_of(target));
      return {at(move.next, col_of(here)), at(move.end, 0)};
    }
    const auto move = cols_.toward(col_of(here), col_of(target));
    return {at(row_of(here), move.next), at(row_of(here), move.end)};
  }

  std::string address(node_id node) const override {
    return fmt::format("{},{}", row_of(node), col_of(node));
  }

  position locate(node_id node) const override {
    return {static_cast<double>(col_of(node)), static_cast<double>(row_of(node))};
  }

  std::size_t distance(node_id source, node_id target) const override {
    return rows_.distance(row_of(source), row_of(target)) +
           cols_.distance(col_of(source), col_of(target));
  }

  distances measure() const override {
    const auto pes = static_cast<double>(pe_count());
    const double mean = rows_.mean_distance() + cols_.mean_distance();
    return {rows_.diameter() + cols_.diameter(), pes > 1 ? mean * pes / (pes - 1) : 0};
  }

private:
  std::size_t row_of(node_id node) const { return index_of(node) / cols_.size; }
  std::size_t col_of(node_id node) const { return index_of(node) % cols_.size; }
  node_id at(std::size_t row, std::size_t col) const {
    return id_at<node_id>(row * cols_.size + col);
  }

  axis rows_;
  axis cols_;
};

class ring final : public mesh {
public:
  explicit ring(std::size_t pes) : mesh(1, pes, true) {}

  std::string name() const override { return "ring"; }
  // NOLINTBEGIN(bugprone-parent-virtual-call): a ring is named and drawn as a circle, not a row
  std::string address(node_id node) const override { return topology::address(node); }
  position locate(node_id node) const override { return topology::locate(node); }
  // NOLINTEND(bugprone-parent-virtual-call)
};

std::unique_ptr<topology> make_mesh(std::size_t rows, std::size_t cols, bool wraps) {
  auto machine = std::make_unique<mesh>(rows, cols, wraps);
  require_pe_count(static_cast<double>(rows) * static_cast<double>(cols), "a " + machine->name());
  return machine;
}

}  // namespace

std::unique_ptr<topology> make_ring(std::size_t pes) {
  require_pe_count(static_cast<double>(pes), "this ring");
  return std::make_unique<ring>(pes);
}

std::unique_ptr<topology> make_grid(std::size_t rows, std::size_t cols) {
  return make_mesh(rows, cols, false);
}

std::unique_ptr<topology> make_torus(std::size_t rows, std::size_t cols) {
  return make_mesh(rows, cols, true);
}

}  // namespace ganglion
