#pragma once

#include <ganglion/dataset.hpp>

#include "recurrent/slab_layout.hpp"

namespace ganglion {

/// Each row is the inputs and then the targets, or else a memory.
struct recurrent_patterns {
  matrix train;
  matrix test;
  bool test_has_targets = true;
};

/// Whether each output stands for a class, or a single one for two.
bool has_class_for_each(const dataset& data, std::size_t outputs);

/// A mapping's targets may also be labels. Throws `input_error` if the rows do not fit the slabs.
recurrent_patterns arrange_patterns(const dataset& data, const slab_layout& layout,
                                    const parameters& data_keys);

/// The share of test rows whose outputs are all on the same side of 0.5 as they should be. A probe
/// should give the memory that is nearest to it.
std::optional<double> share_right(const recurrent_patterns& patterns, const slab_layout& layout,
                                  const matrix& outputs);

/// For a mapping: the training rows' commonest targets, rounded to 0 or 1, for each test row.
matrix commonest_answers(const recurrent_patterns& patterns, const slab_layout& layout);

}  // namespace ganglion
