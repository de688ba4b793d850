#pragma once

#include <ganglion/dataset.hpp>
#include <ganglion/findings.hpp>

#include "som/map_unit.hpp"

namespace ganglion {

struct trained_map {
  matrix codebook;
  std::vector<two_nearest::result> test_matches;
  // By unit, and only with labels.
  std::vector<std::int32_t> votes;
  std::vector<std::int32_t> labels;
};

/// Whether the units stand for amounts. With several targets, a row has the class of its largest.
inline bool maps_amounts(const dataset& data) {
  return data.has_amounts && data.recipe.label_columns.size() <= 1 && data.train.targets.cols <= 1;
}

/// Each unit takes the commonest class among the training rows that it wins; the first on a tie,
/// and -1 if it wins none. Of amounts it takes the median.
std::vector<std::int32_t> label_by_vote(const std::vector<two_nearest::result>& matches,
                                        const lattice& cells, const dataset& data);
/// Gives each unit that won nothing the label that is fewest steps away on the lattice.
std::vector<std::int32_t> spread_labels(std::vector<std::int32_t> labels, const lattice& cells);

/// The prototypes as pictures, or else a plane for each of the first inputs.
std::vector<titled_figure> draw_weights(const matrix& codebook, const lattice& cells,
                                        const dataset& data);
/// The map's errors, its accuracy if there are labels, and its figures.
findings describe_map(trained_map map, const lattice& cells, const dataset& data);

}  // namespace ganglion
