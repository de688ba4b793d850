#pragma once

#include <ganglion/chart.hpp>

#include "description/blueprint.hpp"

namespace ganglion {

/// All that a worker needs in order to build its share of a net.
struct charter {
  std::size_t process = 0;
  std::size_t process_count = 0;
  double memory_bytes = 0;  ///< An estimate, for this share.
  std::vector<layer> layers;
  std::vector<channel::any> channels;
  std::vector<projection> projections;
  std::size_t lanes_max = 1;
  /// By layer: the names and sizes of what its unit type declares on the host.
  std::vector<std::string> declarations;
  chart machine;
  settled_plans settled;
};

/// Whether a charter leaves out a projection's first weights. A list of them is as large as the
/// net, so the host assigns those once the shares are built.
bool withholds_weights(const blueprint& plans, projection_id id);

/// For any worker: `process` and `machine` are yet to be set.
charter draw_up_charter(const blueprint& plans, const machine& hardware);

/// Throws `input_error` if the share does not fit this computer, or needs types that it lacks.
std::unique_ptr<const blueprint> follow_charter(charter given, const registry& types,
                                                const run_options& options);

}  // namespace ganglion
