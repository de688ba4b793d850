#include <ganglion/scan.hpp>

#include <fmt/format.h>

#include <bit>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

std::string name_in_stage(std::string_view scan, std::string_view part, std::size_t stage) {
  return fmt::format("{} {} {}", scan, part, stage);
}

std::uint32_t length_of(scan_segment segment) {
  return std::max(segment.first, segment.last) - std::min(segment.first, segment.last) + 1;
}

void require_apart(std::span<const scan_segment> segments, const layer& units) {
  std::vector<bool> is_taken(units.size);
  for (const scan_segment segment : segments) {
    const auto [low, high] = std::minmax(segment.first, segment.last);
    for (std::size_t member = low; member <= high; ++member) {
      if (member >= units.size || is_taken[member]) {
        throw input_error(fmt::format("layer {}: a scan has unit {} twice, or the layer lacks it",
                                      excerpt(units.name), member));
      }
      is_taken[member] = true;
    }
  }
}

}  // namespace

segmented_scan::segmented_scan(unit_type* owner, const std::string& name, std::size_t stages) {
  for (std::size_t stage = 0; stage < stages; ++stage) {
    sums_.emplace_back(owner, name_in_stage(name, "sum", stage));
    earlier_.emplace_back(owner, name_in_stage(name, "earlier", stage));
  }
  for (std::size_t stage = 1; stage < stages; ++stage) {
    owner->process(name_in_stage(name, "stage", stage))
        .reads_only(earlier_[stage - 1])
        .posts_only(sums_[stage])
        .run([next = sums_[stage], own = sums_[stage - 1], earlier = earlier_[stage - 1]](unit u) {
          next[u] = own[u] + earlier[u];
        });
  }
}

std::size_t scan_stages_for(std::span<const scan_segment> segments) {
  std::uint32_t longest = 2;
  for (const scan_segment segment : segments) {
    longest = std::max(longest, length_of(segment));
  }
  return std::bit_width(longest - 1);
}

std::vector<phase> connect_scan(network& net, layer_id layer, const std::string& name,
                                std::size_t stages, std::span<const scan_segment> segments) {
  require_apart(segments, net.at(layer));
  const std::size_t needed = scan_stages_for(segments);
  if (stages < needed) {
    throw input_error(fmt::format("the scan {} has {}, and its longest segment needs {}",
                                  excerpt(name), counted(stages, "stage"), needed));
  }
  for (std::size_t stage = 0; stage < needed; ++stage) {
    const std::uint32_t reach = 1U << stage;
    std::vector<pattern::edge> edges;
    for (const scan_segment segment : segments) {
      const auto at = [&](std::uint32_t rank) {
        return segment.first <= segment.last ? segment.first + rank : segment.first - rank;
      };
      for (std::uint32_t rank = reach; rank < length_of(segment); ++rank) {
        edges.push_back({at(rank - reach), at(rank)});
      }
    }
    net.connect({net.output(layer, name_in_stage(name, "sum", stage)), layer,
                 name_in_stage(name, "earlier", stage), pattern::edges::of(std::move(edges))});
  }
  std::vector<phase> phases;
  for (std::size_t stage = 1; stage < stages; ++stage) {
    phases.push_back({{layer, name_in_stage(name, "stage", stage)}});
  }
  return phases;
}

}  // namespace ganglion
