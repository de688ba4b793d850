#include <utility>

#include "simulation/clock_driver.hpp"
#include "simulation/feed_maker.hpp"

namespace ganglion {

namespace {

/// The simulated clock. The `timekeeper` runs the PEs, and tells the host of each step when the
/// slowest has ended it.
class simulated_driver final : public clock_driver {
public:
  explicit simulated_driver(step_ledger& ledger)
      : ledger_(&ledger), net_(&ledger.net()), call_(&ledger.call()) {}

  void advance(std::uint64_t end) override {
    timekeeper& clock = net_->clock(call_->script->timing);
    timed_run& run = take_up(clock);
    const host_services host{[this](std::uint64_t step) { return make_feeds(step); },
                             [this](std::uint64_t steps) {
                               return call_->is_counted() && ledger_->observers().will_look_after(
                                                                 call_->first_step + steps);
                             },
                             net_->recording(), call_->suspension};
    clock.hold({});
    do {
      std::optional<reached_step> reached = run.advance(host);
      ledger_->take_timed_events();
      if (reached) {
        enter(*reached);
        clock.hold(std::move(reached->step.kept));
      }
    } while (call_->done < end && ledger_->may_go_on());
    run.pause();
  }

  void finish() override { net_->leave_simulated_time(); }

private:
  timed_run& take_up(timekeeper& clock) {
    const timed_call call{call_->first_step, call_->steps, call_->counts};
    timed_run* run = clock.take_up(call, call_->done, call_->script);
    if (run == nullptr) {
      net_->leave_simulated_time();
      run = &clock.begin(call, call_->done, net_->position().ticks, *call_->step, call_->script);
    }
    call_->script_step = call_->done;
    call_->script_tick = run->tick_after(call_->done);
    return *run;
  }

  std::map<channel_id, payload> make_feeds(std::uint64_t step) const {
    std::map<channel_id, payload> feeds;
    feed_maker made(*net_, call_->step->feeders, step, 1);
    for (std::size_t index = 0; const feeder& source : call_->step->feeders) {
      feeds[source.channel] = made.take(index++);
    }
    return feeds;
  }

  void enter(reached_step& reached) {
    run_position& position = net_->position();
    for (auto& [channel, values] : reached.step.feeds) {
      position.feeds[channel] = {std::move(values),
                                 stamp_visible_in(call_->tick_after(call_->done))};
    }
    for (const packet& result : reached.step.watched) {
      ledger_->hear(result);
    }
    move_append(ledger_->requests(), reached.requests);
    ledger_->take_step({reached.step.fired, reached.step.hash}, reached.is_silent);
    position.ticks = call_->tick_after(call_->done);
    ledger_->count_steps(1);
  }

  step_ledger* ledger_;
  deployment* net_;
  repeat_call* call_;
};

}  // namespace

std::unique_ptr<clock_driver> make_simulated_driver(step_ledger& ledger) {
  return std::make_unique<simulated_driver>(ledger);
}

}  // namespace ganglion
