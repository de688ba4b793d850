#pragma once

#include <cstdint>

namespace ganglion {

/// Simulated time. It is whole, so that sums are exact and equal moments compare equal. 64 bits
/// would end after 213 days.
__extension__ using picoseconds = unsigned __int128;

/// To the nearest, but never 0 for a time above 0. Throws `run_error` beyond 10^15 seconds.
picoseconds from_seconds(double seconds);

inline double as_seconds(picoseconds time) {
  return static_cast<double>(time) / 1e12;
}

}  // namespace ganglion
