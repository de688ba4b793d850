#include <ganglion/detail/slot_table.hpp>

#include <fmt/format.h>

#include <algorithm>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/random.hpp>

#include "path_finder.hpp"

namespace ganglion {

namespace {

/// A path is hard to fit if it is long, or if many others share one of its ends. Equals are
/// shuffled, so that each PE's paths are spread over the search.
std::vector<slot_table::ends> hardest_first(const topology& machine,
                                            const std::vector<slot_table::ends>& wanted) {
  std::vector<std::size_t> leaving(machine.node_count());
  std::vector<std::size_t> arriving(machine.node_count());
  for (const auto& [source, target] : wanted) {
    ++leaving[index_of(source)];
    ++arriving[index_of(target)];
  }
  std::vector<std::tuple<std::size_t, std::uint64_t, slot_table::ends>> ranked;
  std::size_t hops_in_all = 0;
  for (const auto& [source, target] : wanted) {
    const std::size_t hops = machine.distance(source, target);
    if ((hops_in_all += hops) > slot_hops_max) {
      throw input_error(fmt::format("the paths take more than {} hops; use routing = \"packets\"",
                                    with_commas(slot_hops_max)));
    }
    ranked.emplace_back(hops + std::max(leaving[index_of(source)], arriving[index_of(target)]),
                        scramble(index_of(source) << 32U | index_of(target)),
                        slot_table::ends{source, target});
  }
  std::ranges::sort(ranked, std::greater());
  std::vector<slot_table::ends> ordered;
  ordered.reserve(ranked.size());
  for (const auto& entry : ranked) {
    ordered.push_back(std::get<2>(entry));
  }
  return ordered;
}

}  // namespace

slot_table::slot_table(const topology& machine, const std::map<path_id, slot_path>& paths)
    : machine_(&machine) {
  for (const auto& [id, path] : paths) {
    paths_.resize(index_of(id));
    add({path.nodes.front(), path.nodes.back()}, path);
  }
}

void slot_table::keep_just(std::vector<ends> wanted) {
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  path_finder finder(*machine_);
  time_quantum_ = 0;
  for (auto known = ids_.begin(); known != ids_.end();) {
    if (std::ranges::binary_search(wanted, known->first)) {
      finder.take_slots(at(known->second));
      time_quantum_ = std::max(time_quantum_, at(known->second).end());
      ++known;
    } else {
      free_ids_.push_back(known->second);
      known = ids_.erase(known);
    }
  }
  std::erase_if(wanted, [&](ends joined) { return ids_.contains(joined); });
  for (const ends& joined : hardest_first(*machine_, wanted)) {
    slot_path path = finder.find(joined.first, joined.second, time_quantum_);
    finder.take_slots(path);
    add(joined, std::move(path));
  }
}

void slot_table::add(ends joined, slot_path path) {
  time_quantum_ = std::max(time_quantum_, path.end());
  if (time_quantum_ > time_quantum_max) {
    throw input_error(fmt::format("the paths need more than {} slots; use routing = \"packets\"",
                                  with_commas(time_quantum_max)));
  }
  if (free_ids_.empty()) {
    free_ids_.push_back(id_at<path_id>(paths_.size()));
    paths_.emplace_back();
  }
  ids_[joined] = free_ids_.back();
  paths_[index_of(free_ids_.back())] = std::move(path);
  free_ids_.pop_back();
}

}  // namespace ganglion
