#pragma once

// A graph of the Neuromorphic Intermediate Representation, with its nested graphs spelt out.

#include <ganglion/io/hdf5.hpp>
#include <ganglion/network.hpp>

namespace ganglion::nir {

enum class kind {
  input,
  output,
  pass,  ///< The Input or Output of a nested graph.
  flatten,
  // Those with weights.
  affine,
  linear,
  scale,
  conv1d,
  conv2d,
  sum_pool,
  average_pool,
  // The others.
  delay,
  threshold,
  i,
  integrate_and_fire,
  li,
  lif,
  cuba_li,
  cuba_lif
};

using shape = std::vector<std::size_t>;

std::size_t size_of(const shape& lengths);
/// Such as "2 x 34 x 34".
std::string describe(const shape& lengths);

struct node {
  std::string name;
  nir::kind kind;
  const hdf5_item* fields;
  std::vector<std::size_t> sources;  ///< Positions in the graph.

  // `find_shapes` sets these.
  shape out;
  std::size_t inputs = 0;
  std::optional<pattern::convolution> windows;

  bool has_weights() const { return kind >= kind::affine && kind <= kind::average_pool; }
  bool only_passes_on() const { return kind == kind::pass || kind == kind::flatten; }
  bool is_neuron() const { return kind >= kind::i; }
  bool fires() const {
    return kind == kind::integrate_and_fire || kind == kind::lif || kind == kind::cuba_lif;
  }

  bool has(std::string_view field) const { return fields->find(field) != nullptr; }
  /// One that holds numbers, all of which fit a float. Throws `input_error`, as do those below.
  const hdf5_item& numbers(std::string_view field) const;
  /// So many whole numbers from `least` on. One may stand for all.
  std::vector<std::uint32_t> counts(std::string_view field, std::size_t length,
                                    std::uint32_t least) const;
  [[noreturn]] void refuse(std::string_view why) const;
};

/// In the order of their names. They point into `file`. Throws `input_error`.
std::vector<node> read_graph(const hdf5_item& file);

/// Throws `input_error` where the two ends of an edge disagree.
void find_shapes(std::vector<node>& graph);

/// The order of a step. A node that comes no later than its source reads that one's last step, and
/// such a source is always a neuron on a cycle with it.
std::vector<std::size_t> find_order(std::span<const node> graph);

}  // namespace ganglion::nir
