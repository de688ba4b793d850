#include "nil/host/step_driver.hpp"

#include <fmt/format.h>

#include <bit>

#include <ganglion/detail/wording.hpp>

#include "nil/net/listing.hpp"

namespace ganglion::nil {

namespace {

constexpr std::uint64_t looks_before_doubt = 64;

}  // namespace

plan step_driver::step() const {
  plan all{.phases = {{}}, .timing = timing_, .may_rest = true};
  for (std::size_t layer = 0; layer < nodes_->list().layer_count(); ++layer) {
    all.phases[0].push_back({id_at<layer_id>(layer)});
  }
  return all;
}

std::uint64_t step_driver::steps_left() const {
  const std::uint64_t limit = steps_max_.value_or(UINT64_MAX);
  return limit - std::min(limit, nodes_->states().net().steps() + nodes_->steps_put_off());
}

bool step_driver::run_steps(std::uint64_t steps) {
  nodes_->catch_up();
  const std::uint64_t left = steps_left();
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
std::uint64_t step_driver::steps_between_looks() const {
  return timing_.lets_units_run_ahead() ? 4 : 1;
}

void step_driver::run_net() {
  constexpr std::uint64_t sweeps = 2;
  if (!is_stopped && timing_.mode == mode::serial &&
      (steps_left() < sweeps || !nodes_->try_to_put_off([this] { return step(); }, sweeps))) {
    run_steps(sweeps);
  }
  while (!is_stopped && timing_.mode != mode::serial && run_steps(steps_between_looks())) {
  }
}

float step_driver::get(link_id awaited) {
  const host& net = nodes_->states().net();
  const auto deadlock = [&](std::string_view cause) {
    return fault{fmt::format("deadlock: get waits for the link {}, but {}",
                             nodes_->list().at(awaited).name, cause),
                 is_stopped ? "" : as_indented_lines(explain_waiting(*nodes_, awaited))};
  };
  std::uint64_t looks = 0;
  for (bool may_move = !is_stopped;; may_move = run_steps(steps_between_looks())) {
    if (const auto value = net.is_catching_up() ? std::nullopt : nodes_->try_to_get(awaited)) {
      return *value;
    }
    if (!may_move) {
      throw deadlock(is_stopped ? "the net is stopped until `go;`" : "no guard is ready");
    }
    // Other nodes may fire for ever. The search reads the whole net, so it comes ever more rarely.
    if (++looks >= looks_before_doubt && std::has_single_bit(looks) && !net.is_catching_up() &&
        !may_be_sent(*nodes_, awaited)) {
      throw deadlock("no node that still fires leads to it");
    }
  }
}

}  // namespace ganglion::nil
