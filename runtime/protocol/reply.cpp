#include "protocol/reply.hpp"

#include <algorithm>

namespace ganglion {

void event_log::merge(event_log&& other) {
  move_append(marks, other.marks);
  move_append(fires, other.fires);
  move_append(hops, other.hops);
  move_append(work, other.work);
  move_append(spikes, other.spikes);
}

void reply::merge(reply&& other) {
  units.merge(std::move(other.units));
  events.merge(std::move(other.events));
  steps.resize(std::max(steps.size(), other.steps.size()));
  for (std::size_t step = 0; step < other.steps.size(); ++step) {
    steps[step].fired += other.steps[step].fired;
    steps[step].hash += other.steps[step].hash;
    steps[step].may_wake |= other.steps[step].may_wake;
    steps[step].ahead_max = std::max(steps[step].ahead_max, other.steps[step].ahead_max);
  }
  move_append(jobs, other.jobs);
  is_unsettled |= other.is_unsettled;
  tick_reached = std::max(tick_reached, other.tick_reached);
  spawned += other.spawned;
  nodes.merge(other.nodes);
  packets += other.packets;
  addressed += other.addressed;
  delivered += other.delivered;
  move_append(links, other.links);
}

std::uint64_t reply::take(firing_record& fired) {
  is_unsettled |= std::exchange(fired.is_unsettled, false);
  if (fired.diverged) {
    keep_first(units.diverged, std::exchange(fired.diverged, std::nullopt));
  }
  move_append(events.fires, fired.events);
  move_append(units.requests, fired.requests);
  return std::exchange(fired.count, 0);
}

void stall_report::merge(stall_report&& other) {
  std::ranges::move(other.failures, std::back_inserter(failures));
  waits.merge(other.waits);
  batches_sent += other.batches_sent;
  batches_heard += other.batches_heard;
}

std::string stall_report::describe() const {
  std::vector<std::string> causes = failures;
  std::ranges::sort(causes);
  std::vector<std::string> lines;
  for (const auto& answer : waits) {
    std::ranges::copy(answer.second, std::back_inserter(lines));
  }
  if (causes.empty()) {
    return "deadlock: no actor can move" + as_indented_lines(lines);
  }
  return causes.front() + as_indented_lines(std::span(causes).subspan(1)) +
         as_indented_lines(lines);
}

}  // namespace ganglion
