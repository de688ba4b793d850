#pragma once

#include <ganglion/own_topology.hpp>
#include <ganglion/registry.hpp>

/// A ring in which each PE is also linked to the one that is `chord` places on.
inline auto make_chordal_ring(const ganglion::topology_setup& setup) {
  const auto pes = setup.keys.count("pes", "number of PEs", {.min = 1, .max = ganglion::pes_max});
  const auto chord = setup.keys.count("chord", "of a short cut", {.fallback = 3, .min = 1});
  std::vector<std::pair<std::size_t, std::size_t>> links;
  for (std::size_t pe = 0; pe < pes; ++pe) {
    links.emplace_back(pe, (pe + 1) % pes);
    links.emplace_back(pe, (pe + chord) % pes);
  }
  return ganglion::make_linked("chordal ring", pes, links);
}
