#include "spreading.hpp"

#include <algorithm>
#include <cmath>

#include <ganglion/detail/slot_placement.hpp>
#include <ganglion/detail/slot_table.hpp>
#include <ganglion/random.hpp>

#include "seating.hpp"

namespace ganglion {

namespace {

constexpr std::size_t spacing_max = 8;
// Trials route the whole net, so they stop at whichever of these comes first.
constexpr std::size_t trial_hops_max = 500'000;
constexpr std::size_t lattice_trials_max = 6;
constexpr std::uint32_t nudges_max = 24;

/// The squarest lattice of `units` points that fits `room`.
extent fit_lattice(std::size_t units, extent room) {
  const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(static_cast<double>(units))));
  const std::size_t cols = std::min(room.cols, std::max(side, (units + room.rows - 1) / room.rows));
  return {(units + cols - 1) / cols, cols};
}

struct arrangement {
  std::vector<node_id> owners;
  std::size_t hops = 0;
  double likely_quantum = 0;
};

class spreader {
public:
  spreader(const topology& grid, const unit_graph& graph, std::uint64_t seed)
      : grid_(&grid),
        graph_(&graph),
        room_(extent_of(grid)),
        seed_(seed),
        random_(seed, "spread") {}

  std::vector<node_id> choose() && {
    std::vector<arrangement> lattices = draw_lattices();
    std::ranges::stable_sort(lattices, {}, &arrangement::likely_quantum);
    best_ = lattices.front().owners;
    lattices.resize(std::min(lattices.size(), lattice_trials_max));
    try_out(lattices.front());
    // On a grid that is just large enough, chance may do as well as any lattice.
    for (const auto rule : {slot_placement::random, slot_placement::weighted_centre}) {
      try_out(assess(place_for_slots(*grid_, *graph_, rule, seed_), room_));
    }
    for (const arrangement& each : std::span(lattices).subspan(1)) {
      try_out(each);
    }
    for (std::uint32_t round = 1; round <= nudges_max && trial_hops_ <= trial_hops_max; ++round) {
      try_out(assess(nudged(best_, round), room_));
    }
    return std::move(best_);
  }

private:
  // Units that talk lie together in one kind, which suits sparse nets. The other is shuffled, since
  // the paths between dense layers would all cross one line, and out of line, since paths would
  // else run through units that are busy themselves.
  std::vector<arrangement> draw_lattices() const {
    const std::size_t units = graph_->work.size();
    const auto talk = weighted_graph::of(std::vector<std::int32_t>(units), graph_->edges);
    std::vector<node_id> shuffled;
    for (const std::uint32_t point : random_.permutation(units, 0)) {
      shuffled.push_back(node_id{point});
    }
    const extent lattice = fit_lattice(units, room_);
    const std::vector<node_id> seated = seat_parts(*make_grid(lattice.rows, lattice.cols), talk);
    std::vector<arrangement> drawn;
    extent used{};
    for (std::size_t spacing = 1;
         spacing <= spacing_max && used.rows * used.cols < grid_->pe_count(); ++spacing) {
      used = {std::min(room_.rows, lattice.rows * spacing),
              std::min(room_.cols, lattice.cols * spacing)};
      drawn.push_back(lay_out(seated, lattice, used, false));
      drawn.push_back(lay_out(shuffled, lattice, used, true));
    }
    return drawn;
  }

  /// Each unit lies in its own cell of the lattice: at its corner, or with `is_loose` anywhere.
  arrangement lay_out(const std::vector<node_id>& points, extent lattice, extent used,
                      bool is_loose) const {
    std::vector<node_id> owners;
    for (const node_id point : points) {
      const auto place = [&](std::size_t rank, std::size_t extent::*axis, std::uint32_t variant) {
        const std::size_t first = rank * used.*axis / lattice.*axis;
        const std::size_t end = (rank + 1) * used.*axis / lattice.*axis;
        const std::size_t shift =
            random_.below(static_cast<std::uint32_t>(is_loose ? end - first : 1),
                          {static_cast<std::uint32_t>(point), 0, variant});
        return (room_.*axis - used.*axis) / 2 + first + shift;
      };
      const std::size_t row = place(index_of(point) / lattice.cols, &extent::rows, 1);
      const std::size_t col = place(index_of(point) % lattice.cols, &extent::cols, 2);
      owners.push_back(id_at<node_id>(row * room_.cols + col));
    }
    move_off_failed_pes(owners);
    return assess(std::move(owners), used);
  }

  /// Moves about one unit in four to a free PE beside it.
  std::vector<node_id> nudged(std::vector<node_id> owners, std::uint32_t round) const {
    std::vector<bool> is_taken(grid_->node_count());
    for (const node_id pe : owners) {
      is_taken[index_of(pe)] = true;
    }
    for (std::uint32_t unit = 0; unit < owners.size(); ++unit) {
      const std::vector<node_id> around = grid_->neighbours(owners[unit]);
      const std::uint32_t way = random_.below(16, {unit, round, 3});
      if (way < around.size() && grid_->is_pe(around[way]) && !is_taken[index_of(around[way])]) {
        is_taken[index_of(owners[unit])] = false;
        owners[unit] = around[way];
        is_taken[index_of(owners[unit])] = true;
      }
    }
    return owners;
  }

  arrangement assess(std::vector<node_id> owners, extent used) const {
    arrangement made{std::move(owners)};
    std::size_t longest = 0;
    for (const auto& [source, target] : graph_->edges) {
      const std::size_t hops = grid_->distance(made.owners[source], made.owners[target]);
      made.hops += hops;
      longest = std::max(longest, hops);
    }
    // The middle carries more than the mean load. The factor is from trials on Deprit's nets.
    made.likely_quantum =
        static_cast<double>(longest) +
        2.5 * static_cast<double>(made.hops) / static_cast<double>(used.rows * used.cols);
    return made;
  }

  /// A tie goes to the candidate, so that nudges can cross level ground.
  void try_out(const arrangement& candidate) {
    if ((trial_hops_ += candidate.hops) > trial_hops_max) {
      return;
    }
    if (const std::size_t quantum = route(candidate.owners); quantum <= least_quantum_) {
      least_quantum_ = quantum;
      best_ = candidate.owners;
    }
  }

  void move_off_failed_pes(std::vector<node_id>& owners) const {
    std::vector<node_id> free = grid_->working_pes();
    std::vector<node_id> taken = owners;
    std::ranges::sort(taken);
    std::erase_if(free, [&](node_id pe) { return std::ranges::binary_search(taken, pe); });
    for (node_id& owner : owners) {
      if (grid_->has_failed(owner)) {
        const position home = grid_->locate(owner);
        const auto nearest = std::ranges::min_element(free, {}, [&](node_id pe) {
          return std::fabs(grid_->locate(pe).x - home.x) + std::fabs(grid_->locate(pe).y - home.y);
        });
        owner = *nearest;
        free.erase(nearest);
      }
    }
  }

  std::size_t route(const std::vector<node_id>& owners) const {
    slot_table table(*grid_);
    table.keep_just(ends_of(graph_->edges, owners));
    return table.time_quantum();
  }

  const topology* grid_;
  const unit_graph* graph_;
  extent room_;
  std::uint64_t seed_;
  randomness random_;
  std::vector<node_id> best_;
  std::size_t least_quantum_ = SIZE_MAX;
  std::size_t trial_hops_ = 0;
};

}  // namespace

extent extent_of(const topology& grid) {
  const position corner = grid.locate(id_at<node_id>(grid.pe_count() - 1));
  const extent found{static_cast<std::size_t>(std::max(corner.y, 0.0)) + 1,
                     static_cast<std::size_t>(std::max(corner.x, 0.0)) + 1};
  return found.rows * found.cols == grid.pe_count() ? found : extent{1, grid.pe_count()};
}

std::vector<node_id> spread_out(const topology& grid, const unit_graph& graph, std::uint64_t seed) {
  return spreader(grid, graph, seed).choose();
}

}  // namespace ganglion
