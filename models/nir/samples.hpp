#pragma once

#include <ganglion/dataset.hpp>

#include "nir/graph.hpp"

namespace ganglion::nir {

/// What the Inputs are given.
struct samples {
  matrix rows;  ///< One for each step, sample after sample.
  std::size_t count = 1;
  bool is_set = false;                ///< Whether the results have an axis for the samples.
  std::vector<std::uint32_t> labels;  ///< Empty, or an output's number for each.

  std::size_t rows_of_each() const { return rows.rows / count; }
};

/// `labels` may be null. Throws `input_error`.
samples read_samples(const setting& input, const setting* labels, const shape& of_inputs,
                     std::size_t outputs);

}  // namespace ganglion::nir
