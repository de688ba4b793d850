#pragma once

// A graph as layers and projections.

#include <ganglion/plan.hpp>

#include "nir/graph.hpp"

namespace ganglion::nir {

struct lowering_options {
  double dt = 0;  ///< In seconds.
  bool subtracts = false;
  std::vector<std::size_t> recorded;  ///< Positions in the graph.
};

struct lowered_graph {
  network net;
  std::vector<phase> phases;
  std::vector<layer_id> inputs;    ///< They still lack their `series`.
  std::vector<layer_id> outputs;   ///< Those that hold the Outputs' values.
  std::vector<layer_id> recorded;  ///< The same for the options' nodes.
  std::vector<bool> reads_late;    ///< By projection: whether it gets the step before.
  std::vector<std::string> notes;
};

/// A node with weights becomes the projections into the node that it feeds, so that spikes meet
/// synapses and neurons on one PE. Only if it feeds another such node, or several, is it a layer.
lowered_graph lower(std::vector<node> graph, const lowering_options& options);

}  // namespace ganglion::nir
