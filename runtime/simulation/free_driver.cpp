#include <algorithm>

#include "simulation/clock_driver.hpp"

namespace ganglion {

namespace {

/// After so many steps of the slowest unit in which none has fired, the guards are looked at.
constexpr std::uint64_t silent_steps_max = 1024;

/// The free clock. All its steps, up to an observer's next look, are one command, and the host only
/// listens to how far the slowest unit has come.
class free_driver final : public clock_driver {
public:
  explicit free_driver(step_ledger& ledger)
      : ledger_(&ledger), net_(&ledger.net()), call_(&ledger.call()) {}

  void advance(std::uint64_t end) override {
    const std::uint64_t start = call_->done;
    const std::uint64_t updates_before = call_->updates;
    is_halted_ = false;
    last_firing_ = start;
    ledger_->leads().start_anew();
    net_->nodes().issue(
        host_command::run{call_->script, {call_->first_step + start}, end - start, call_->counts});
    reply result = net_->nodes().await([&](const packet& item) {
      const auto& word = std::get<content::progress>(item.content);
      take(*word.events, word.tick, start + std::min(word.steps, end - start));
      if (!is_halted_ && (call_->diverged || net_->model().is_asked_to_stop() ||
                          (may_be_stuck() && call_->done - last_firing_ > silent_steps_max))) {
        is_halted_ = true;
        net_->nodes().halt();
      }
    });
    net_->position().ticks = result.tick_reached + 1;
    take(result, net_->position().ticks, end);
    net_->resume();
    // Every packet has arrived by now, so a guard that is not ready never will be.
    const std::uint64_t turns = (call_->done - start) * call_->script->phases.front().units;
    if (may_be_stuck() && call_->updates - updates_before < turns &&
        !net_->inspect(compile_guard_trial(*call_->script)).is_unsettled) {
      call_->stuck_step = call_->first_step + call_->done;
    }
  }

private:
  bool may_be_stuck() const { return !call_->script->may_wake && !call_->step->may_rest; }

  void take(reply& news, std::uint64_t ticks_complete, std::uint64_t done) {
    ledger_->take_events(news, ticks_complete);
    if (!is_halted_) {
      ledger_->count_steps(done - call_->done);
      call_->done = done;
    }
    if (!news.steps.empty() && news.steps.front().fired > 0) {
      call_->updates += news.steps.front().fired;
      last_firing_ = call_->done;
    }
  }

  step_ledger* ledger_;
  deployment* net_;
  repeat_call* call_;
  bool is_halted_ = false;
  std::uint64_t last_firing_ = 0;
};

}  // namespace

std::unique_ptr<clock_driver> make_free_driver(step_ledger& ledger) {
  return std::make_unique<free_driver>(ledger);
}

}  // namespace ganglion
