#include <algorithm>
#include <chrono>

#include <boost/container/static_vector.hpp>

#include "simulation/clock_driver.hpp"
#include "simulation/feed_maker.hpp"

namespace ganglion {

namespace {

constexpr std::chrono::milliseconds epoch_time{10};
constexpr std::uint64_t epoch_steps_limit = 4096;
/// Feeds are made on one core and read on all, so an epoch's should fit the cache they share.
constexpr std::size_t epoch_feed_bytes = std::size_t{1} << 20U;

bool has_rows(const feeder& source) {
  return source.find_row != nullptr;
}

/// The seeded clock. It lets the PEs run an epoch at a time, and sends the feeds for each.
///
/// At most two epochs are out at once. That bounds every queue in the machine, and gives a step
/// at which all PEs are sure to stop. Epochs grow until they take some milliseconds.
class epoch_driver final : public clock_driver {
public:
  explicit epoch_driver(step_ledger& ledger)
      : ledger_(&ledger), net_(&ledger.net()), call_(&ledger.call()) {}

  void advance(std::uint64_t end) override {
    using clock = std::chrono::steady_clock;
    // A PE that fails takes its events with it, so a traced run collects them after each step.
    const bool is_traced = net_->recording().fires || net_->recording().hops;
    const std::uint64_t length_max = is_traced ? 1 : steps_that_fit();
    length_ = std::min(length_, length_max);
    granted_ = call_->done;
    std::optional<feed_maker> next;
    const auto prepare = [&] {
      next.emplace(*net_, call_->step->feeders, granted_, std::min(length_, end - granted_));
    };
    for (bool goes_on = true; (goes_on && granted_ < end) || !epochs_.empty();) {
      const bool is_last = call_->steps - call_->done <= length_;
      const auto start = is_last ? clock::time_point() : clock::now();
      while (goes_on && granted_ < end && epochs_.size() < (is_traced ? 1 : 2)) {
        if (!next) {
          prepare();
        }
        grant(*next);
        next.reset();
      }
      if (goes_on && granted_ < end && !next &&
          std::ranges::any_of(call_->step->feeders, has_rows)) {
        prepare();
      }
      await_epoch();
      goes_on = goes_on && granted_ < end && ledger_->may_go_on();
      // A seeded delivery order must replay, so it may not depend on the clock.
      const bool was_short =
          is_last || net_->options().delivery_seed || clock::now() - start < epoch_time;
      length_ = std::clamp(was_short ? 2 * length_ : length_ / 2, {1}, length_max);
    }
  }

private:
  struct epoch {
    std::uint64_t steps;
    std::uint64_t ticks_complete;  ///< When it was granted.
  };

  std::uint64_t steps_that_fit() const {
    std::size_t bytes = 1;
    for (const feeder& source : call_->step->feeders) {
      bytes += net_->model().schema().at(source.channel).bytes(net_->position().lanes);
    }
    return std::clamp<std::uint64_t>(epoch_feed_bytes / bytes, 1, epoch_steps_limit);
  }

  void grant(feed_maker& made) {
    const std::uint64_t steps = made.steps();
    run_position& position = net_->position();
    const bool is_traffic = call_->counts != accounting_level::nothing;
    const std::uint64_t ticks = call_->script->ticks_per_step;
    const std::uint64_t tick = call_->tick_after(granted_);
    packet_batch feeds;
    for (std::size_t index = 0; const feeder& source : call_->step->feeders) {
      const payload values = made.take(index++);
      position.feeds[source.channel] = {values.last(values.size() / steps),
                                        stamp_visible_in(tick + (steps - 1) * ticks)};
      net_->feeds().address({source.channel, values, steps, ticks}, tick, is_traffic, feeds);
    }
    if (is_traffic) {
      net_->meter().open_steps(tick, ticks, steps, feeds);
    }
    net_->nodes().issue(host_command::run{call_->script,
                                          {call_->first_step + granted_},
                                          steps,
                                          call_->counts,
                                          call_->steps - granted_ - steps},
                        std::move(feeds));
    epochs_.push_back({steps, position.ticks});
    granted_ += steps;
  }

  void await_epoch() {
    reply result = net_->nodes().await([this](const packet& item) { ledger_->hear(item); });
    const epoch finished = epochs_.front();
    epochs_.erase(epochs_.begin());
    for (const step_record& record : result.steps) {
      ledger_->take_step(record);
    }
    net_->position().ticks = call_->tick_after(call_->done);
    net_->meter().close_before(net_->position().ticks, result);
    // A node may forward a packet after it has replied, but never one of an epoch that was complete
    // before this one was granted.
    ledger_->take_events(result, finished.ticks_complete);
    ledger_->count_steps(finished.steps);
  }

  step_ledger* ledger_;
  deployment* net_;
  repeat_call* call_;
  boost::container::static_vector<epoch, 2> epochs_;
  std::uint64_t granted_ = 0;
  std::uint64_t length_ = 1;
};

}  // namespace

std::unique_ptr<clock_driver> make_epoch_driver(step_ledger& ledger) {
  return std::make_unique<epoch_driver>(ledger);
}

}  // namespace ganglion
