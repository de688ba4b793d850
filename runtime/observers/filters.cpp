#include "observers/filters.hpp"

#include <fmt/format.h>

namespace ganglion {

std::vector<setting> items_of(const setting* given) {
  if (given == nullptr) {
    return {};
  }
  if (given->is_list() && given->as_list().empty()) {
    given->refuse("this list is empty, so nothing would be written; fill it, or remove it");
  }
  return given->is_list() ? given->as_list() : std::vector{*given};
}

step_window::step_window(parameters& keys) {
  if (const setting* given = keys.optional("steps", "of the run", "[first, last]", "all")) {
    if (!given->is_list() || given->as_list().size() != 2) {
      given->expected("the first and the last step, such as [1, 100]");
    }
    const std::int64_t first = given->as_list()[0].as_integer({.min = 0});
    first_ = first;
    last_ = given->as_list()[1].as_integer({.min = first});
  }
}

std::uint64_t step_window::next_edge(std::uint64_t earliest) const {
  if (first_ > std::max<std::uint64_t>(earliest, 1)) {
    return first_ - 1;
  }
  return last_ >= earliest ? last_ : observer::never;
}

std::uint64_t step_window::next_multiple(std::uint64_t earliest, std::uint64_t every) const {
  const std::uint64_t next = (std::max(earliest, first_) + every - 1) / every * every;
  return next <= last_ ? next : observer::never;
}

node_filter::node_filter(parameters& keys)
    : given_(items_of(keys.optional("nodes", "PEs and controllers", "a list of numbers", "all"))) {
  for (const setting& each : given_) {
    chosen_.insert(id_at<node_id>(each.as_integer({.min = 0, .max = 2 * pes_max})));
  }
}

void node_filter::check(const topology& machine) const {
  for (const setting& each : given_) {
    if (std::cmp_greater_equal(each.as_integer(), machine.node_count())) {
      each.refuse(fmt::format("this {} has nodes 0 to {}, and no node {}", machine.name(),
                              machine.node_count() - 1, each.as_integer()));
    }
  }
}

}  // namespace ganglion
