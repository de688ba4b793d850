#pragma once

// The parts of the monitor's messages. docs/monitor.md has their keys.

#include <ganglion/observer.hpp>

#include "output/json.hpp"

namespace ganglion::frontend {

json machine_json(const topology& nodes);
json traffic_json(run_view& run);
/// Each of the first few layers as a map of its main output, in the first lane.
json layers_json(run_view& run);

/// Learning curves, which keep a few hundred evenly spread points each, and always the last.
class curve_book {
public:
  void add(const curve_value& point);
  bool empty() const { return curves_.empty(); }
  json as_json() const;

private:
  struct curve {
    std::vector<std::pair<std::uint64_t, double>> points;
    std::uint64_t heard = 0;
    std::uint64_t stride = 1;
    std::pair<std::uint64_t, double> last;
  };

  std::map<std::string, curve, std::less<>> curves_;
};

}  // namespace ganglion::frontend
