#include "report/lead_record.hpp"

#include <utility>

namespace ganglion::frontend {

void lead_record::add(const lead_event& event) {
  constexpr std::size_t bins_max = 512;
  pe_record& own = pes_.at(index_of(event.pe));
  own.lead = std::max(own.lead, event.lead);
  own.reads += event.staleness;
  has_reads_ |= event.staleness.reads > 0;
  const auto note = [this](std::uint64_t tick, std::uint64_t lead) {
    std::uint64_t& greatest = by_tick_[tick - tick % bin_ticks_];
    greatest = std::max(greatest, lead);
  };
  note(event.tick, event.lead);
  while (by_tick_.size() > bins_max) {
    bin_ticks_ *= 2;
    for (const auto& [tick, lead] : std::exchange(by_tick_, {})) {
      note(tick, lead);
    }
  }
}

json lead_record::as_json() const {
  json all{{"greatest", json::array()},
           {"mean_staleness", json::array()},
           {"max_staleness", json::array()},
           {"by_tick", by_tick_}};
  for (const pe_record& own : pes_) {
    all["greatest"].push_back(own.lead);
    if (has_reads_) {
      all["mean_staleness"].push_back(own.reads.mean());
      all["max_staleness"].push_back(own.reads.max);
    }
  }
  return all;
}

}  // namespace ganglion::frontend
