#pragma once

#include <ganglion/simulation.hpp>

#include "simulation/run_loop.hpp"

namespace ganglion {

/// What a `simulation` is made of, for the classes of this folder that build on one.
struct simulation_parts {
  simulation_parts(network description, const machine& hardware, const registry& types,
                   std::uint64_t seed, run_options options)
      : net(std::move(description), hardware, types, seed, std::move(options)) {}

  static simulation_parts& of(const simulation& whole) { return *whole.parts_; }

  /// See `save_state`.
  snapshot save(const std::optional<std::filesystem::path>& spool);

  deployment net;
  network_editor editor{net};
  observer_set observers{net};
  pause_points pauses;
  step_ledger ledger{net, observers};
  run_loop loop{ledger, editor, pauses};
};

}  // namespace ganglion
