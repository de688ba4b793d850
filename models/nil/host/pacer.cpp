#include "nil/host/pacer.hpp"

#include <fmt/core.h>

#include <ganglion/wording.hpp>

#include "nil/net/listing.hpp"

namespace ganglion::nil {

plan pacer::step() const {
  plan all{.phases = {{}}, .timing = timing_, .may_rest = true};
  for (std::size_t layer = 0; layer < nodes_->list().layer_count(); ++layer) {
    all.phases[0].push_back({id_at<layer_id>(layer)});
  }
  return all;
}

bool pacer::run_steps(std::uint64_t steps) {
  const std::uint64_t left =
      steps_max_.value_or(UINT64_MAX) -
      std::min(steps_max_.value_or(UINT64_MAX), nodes_->states().net().steps());
  if (left == 0) {
    throw out_of_steps();
  }
  const bool has_fired = nodes_->run(step(), std::min(steps, left)) > 0;
  if (left < steps) {
    throw out_of_steps();
  }
  return has_fired;
}

// No unit is ahead at the end of a call, so it takes several steps for any to get ahead.
std::uint64_t pacer::steps_between_looks() const {
  return timing_.lets_units_run_ahead() ? 4 : 1;
}

void pacer::run_net() {
  if (!is_stopped && timing_.mode == mode::serial) {
    run_steps(2);
  }
  while (!is_stopped && timing_.mode != mode::serial && run_steps(steps_between_looks())) {
  }
}

float pacer::get(link_id awaited) {
  for (bool may_move = !is_stopped;; may_move = run_steps(steps_between_looks())) {
    if (const auto value =
            nodes_->states().net().is_catching_up() ? std::nullopt : nodes_->try_to_get(awaited)) {
      return *value;
    }
    if (!may_move) {
      throw fault{fmt::format("deadlock: get waits for the link {}, but {}",
                              nodes_->list().at(awaited).name,
                              is_stopped ? "the net is stopped; say go" : "no guard is ready"),
                  is_stopped ? "" : as_indented_lines(explain_waiting(*nodes_, awaited))};
    }
  }
}

}  // namespace ganglion::nil
