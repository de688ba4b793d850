#include "simulation/lead_meter.hpp"

namespace ganglion {

void lead_meter::take_from(reply& source) {
  move_append(held_, source.events.marks);
}

void lead_meter::replay_before(std::uint64_t tick,
                               const std::function<void(const lead_event&)>& hear) {
  std::ranges::sort(held_, {}, [](const turn_mark& mark) { return std::pair(mark.tick, mark.pe); });
  const auto end = std::ranges::lower_bound(held_, tick, {}, &turn_mark::tick);
  for (auto mark = held_.begin(), untold = mark; mark != end; ++mark) {
    if (const auto known = standing_.find(mark->pe); known != standing_.end()) {
      leasts_.erase(leasts_.find(known->second.least));
      mosts_.erase(mosts_.find(known->second.most));
    }
    standing_[mark->pe] = *mark;
    leasts_.insert(mark->least);
    mosts_.insert(mark->most);
    const bool ends_tick = mark + 1 == end || (mark + 1)->tick != mark->tick;
    if (!ends_tick) {
      continue;
    }
    const auto lead_of = [least = *leasts_.begin()](std::int64_t most) -> std::uint64_t {
      return most > least ? most - least : 0;
    };
    note(lead_of(*mosts_.rbegin()));
    for (; untold <= mark; ++untold) {
      hear({untold->tick, untold->pe, lead_of(untold->most)});
    }
  }
  held_.erase(held_.begin(), end);
}

void lead_meter::start_anew() {
  standing_.clear();
  leasts_.clear();
  mosts_.clear();
}

}  // namespace ganglion
