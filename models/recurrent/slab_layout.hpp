#pragma once

#include <ganglion/parameters.hpp>

namespace ganglion {

/// Deprit's description of a net: slabs of units, and bundles of connections between them.
struct slab_layout {
  struct bundle {
    std::size_t to;
    std::size_t from;
    double percent;
  };

  /// Reads `net`, `slabs`, `bundles`, `input_slab` and `output_slab`. Throws `input_error`.
  explicit slab_layout(parameters& keys);

  std::size_t inputs() const { return slabs[input_slab]; }
  std::size_t outputs() const { return slabs[output_slab]; }
  /// A memory's row is both its input and its target.
  std::size_t first_target() const { return is_memory ? 0 : inputs(); }
  /// The number of each slab's first unit, where they are numbered through the slabs.
  std::vector<std::size_t> first_units() const;
  /// Only a slab that has weights to learn needs to, and a memory's visible slab does not.
  bool hears_errors(std::size_t slab) const;

  bool is_memory;
  std::vector<std::size_t> slabs;
  std::vector<bundle> bundles;
  std::size_t input_slab = 0;
  std::size_t output_slab = 0;
};

}  // namespace ganglion
