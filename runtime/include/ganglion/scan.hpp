#pragma once

#include <ganglion/plan.hpp>
#include <ganglion/unit.hpp>

namespace ganglion {

/// A segmented plus-scan over the units of a layer: each gets the sum of its segment's values, up
/// to and including its own. If only a segment's first unit gives a value, that is a copy-scan.
///
/// It is a member of a unit type. One process calls `start`, the phases of `connect_scan` follow,
/// and a process after them reads `total`. In stage d a unit adds what the unit 2^d before it has
/// so far, which comes in a packet. So the order of addition is fixed by the units, and not by
/// their PEs.
class segmented_scan {
public:
  /// So many stages serve segments of up to 2^stages units. Requires at least one.
  segmented_scan(unit_type* owner, const std::string& name, std::size_t stages);
  segmented_scan(const segmented_scan&) = delete;
  segmented_scan& operator=(const segmented_scan&) = delete;
  ~segmented_scan() = default;

  /// For a process that `posts_only(first())`.
  void start(unit u, float value) const { sums_.front()[u] = value; }
  const output<float>& first() const { return sums_.front(); }
  /// For a process that `reads_only(last())`.
  float total(unit u) const { return sums_.back()[u] + earlier_.back()[u]; }
  const weighted_sum& last() const { return earlier_.back(); }

private:
  std::vector<output<float>> sums_;
  std::vector<weighted_sum> earlier_;
};

/// The units from `first` to `last`, both included, in the order of the scan. They may fall.
struct scan_segment {
  std::uint32_t first;
  std::uint32_t last;
};

/// The fewest that serve them.
std::size_t scan_stages_for(std::span<const scan_segment> segments);

/// Wires the scan that the layer's type calls `name`, and returns the phases that lie between its
/// `start` and its `total`. They need the synchronous mode. Throws `input_error` if segments
/// overlap, leave the layer, or are too long for its stages.
std::vector<phase> connect_scan(network& net, layer_id layer, const std::string& name,
                                std::size_t stages, std::span<const scan_segment> segments);

}  // namespace ganglion
