#pragma once

#include <limits>
#include <optional>
#include <variant>
#include <vector>

#include <ganglion/topology.hpp>

namespace ganglion {

struct link_costs {
  double bandwidth = std::numeric_limits<double>::infinity();  ///< Bytes a second, each way.
  double latency = 0;  ///< Seconds from a packet's leaving the link free to its arrival.
};

/// One link with prices of its own, in both directions.
struct single_link {
  node_id one_end;
  node_id other_end;
  std::optional<double> bandwidth;
  std::optional<double> latency;
};

/// Each PE draws its factor from the run's seed, and again if that is not above 0.
struct drawn_slowdown {
  enum class shape {
    uniform,    ///< From `first` to `second`.
    normal,     ///< With that mean and deviation.
    lognormal,  ///< Its logarithm has that mean and deviation.
  };

  shape kind;
  double first;
  double second;
};

/// What a machine charges, in seconds and joules. By default nothing.
struct costs {
  double startup = 0;  ///< Of a PE's time, for each packet that it originates.
  link_costs horizontal;
  link_costs vertical;      ///< Between levels.
  double switch_delay = 0;  ///< To pass through a controller.
  double operation = 0;     ///< Of a PE's time, for one multiply-add.
  double hop_energy = 0;    ///< For one byte over one link.
  double operation_energy = 0;
  double update = 0;  ///< Of a PE's time, for one unit's own update in one lane.
  double update_energy = 0;
  double byte_time = 0;  ///< Of a PE's time, for each byte that it sends.
  bool relay = false;    ///< Whether a PE also pays for the packets that it passes on.
  /// A factor on a PE's times: the same for all, one for each, or drawn.
  std::variant<double, std::vector<double>, drawn_slowdown> slowdown = 1.0;
  double jitter =
      0;  ///< A tick's computing is multiplied by exp(jitter z), with z standard normal.
  std::optional<std::uint32_t> buffer;  ///< The packets that the far end of a link holds.
  std::vector<single_link> links;

  /// Whether anything takes time.
  bool gives_time() const;
};

/// Throws `input_error` for a price out of range, or one for a PE or link that `machine` lacks.
void require_fit(const costs& prices, const topology& machine);

}  // namespace ganglion
