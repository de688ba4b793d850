#pragma once

#include <array>
#include <cstdint>

namespace ganglion {

/// Which of a phase's units each of its ticks holds.
enum class mode {
  synchronous,    ///< All of them.
  serial,         ///< One, in id order.
  random_serial,  ///< One, in a fresh seeded order each step.
  bounded,        ///< A seeded subset, so that no unit is more than `bound` turns ahead of another.
  asynchronous,   ///< A seeded subset.
};

enum class clock_kind {
  seeded,
  /// For the last two modes. There is no schedule and no barrier: actors run as fast as they can,
  /// held back only by the bound, so the result does not replay.
  free,
  /// For all but the serial modes. Each PE goes on as soon as the machine's costs and the bound
  /// allow, and reads what has arrived by then. It replays, but the result depends on the machine.
  simulated,
};

/// As `[run]` spells them.
inline constexpr std::array mode_names{"synchronous", "serial", "random-serial", "bounded",
                                       "asynchronous"};
inline constexpr std::array clock_names{"seeded", "free", "simulated"};

inline const char* name_of(mode which) {
  return mode_names.at(static_cast<std::size_t>(which));
}
inline const char* name_of(clock_kind which) {
  return clock_names.at(static_cast<std::size_t>(which));
}

constexpr std::uint32_t bound_max = 1'000'000'000;

struct timing {
  ganglion::mode mode = ganglion::mode::synchronous;
  std::uint32_t bound = 0;  ///< For `mode::bounded`. 0 is synchronous.
  clock_kind clock = clock_kind::seeded;
  // For a spiking net under the simulated clock.
  bool drops_late_spikes = false;  ///< Otherwise they are read in the next step that begins.
  double pace = 0;                 ///< In seconds. Step s begins no sooner than (s - 1) pace.

  bool is_serial() const { return mode == mode::serial || mode == mode::random_serial; }
  bool lets_units_run_ahead() const {
    return mode == mode::asynchronous || (mode == mode::bounded && bound > 0);
  }
  bool runs_free() const { return clock == clock_kind::free && lets_units_run_ahead(); }
  bool is_simulated() const { return clock == clock_kind::simulated; }
};

/// How old the values were that units read under the simulated clock. Update s that reads another
/// unit's update j counts s - 1 - j, or 0, for each connection.
struct staleness {
  double mean = 0;
  std::uint64_t max = 0;
};

/// The same, in a form that adds up.
struct staleness_sums {
  double reads = 0;
  double total = 0;
  std::uint64_t max = 0;

  double mean() const { return reads > 0 ? total / reads : 0; }
  staleness_sums& operator+=(const staleness_sums& more) {
    return *this = {reads + more.reads, total + more.total, max > more.max ? max : more.max};
  }
};

}  // namespace ganglion
