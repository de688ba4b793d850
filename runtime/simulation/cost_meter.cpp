#include "simulation/cost_meter.hpp"

#include "fabric/job_trace.hpp"

namespace ganglion {

cost_meter::cost_meter(const machine& hardware, std::uint64_t seed) {
  if (hardware.costs) {
    model_.emplace(*hardware.nodes, *hardware.costs, seed);
  }
}

void cost_meter::open_steps(std::uint64_t first_tick, std::uint64_t ticks_each, std::uint64_t steps,
                            const packet_batch& feeds) {
  for (std::uint64_t step = 0; model_ && step < steps; ++step) {
    workload& load = open_steps_[first_tick + step * ticks_each];
    for (const packet& train : feeds) {
      load.from_host.push_back(as_job(train));
      load.from_host.back().tag.moment += step * ticks_each;
    }
  }
}

void cost_meter::close_before(std::uint64_t tick, reply& source) {
  for (logged_job& done : source.jobs) {
    std::prev(open_steps_.upper_bound(done.tick))
        ->second.jobs.push_back({done.node, std::move(done.job)});
  }
  source.jobs = {};
  while (!open_steps_.empty() && open_steps_.begin()->first < tick) {
    model_->add(std::move(open_steps_.extract(open_steps_.begin()).mapped()));
  }
}

std::optional<bill> cost_meter::total() const {
  return model_ ? std::optional(model_->total()) : std::nullopt;
}

}  // namespace ganglion
