#include <fmt/format.h>

#include <ganglion/file_observer.hpp>

#include "builtin_types.hpp"
#include "observers/filters.hpp"

namespace ganglion {

namespace {

/// Writes totals as CSV: at the end of the run, and perhaps every so many steps.
class statistics_observer : public file_observer {
public:
  statistics_observer(parameters& keys, const std::string& heading)
      : file_observer(keys, "for the CSV", heading),
        heading_(heading),
        every_(keys.count("every", "steps between the totals so far; 0 for the end alone",
                          {.fallback = 0, .min = 0})),
        nodes_(keys) {}

  void check(const run_outline& run) override {
    file_observer::check(run);
    nodes_.check(run.nodes());
  }

  void on_start(run_view& run) override {
    file_observer::on_start(run);
    file().write(heading_ + "\r\n");
  }

  // A run that is killed, or whose PEs fail, never comes to `on_end`. So the file always ends in
  // recent totals: those of a second ago, or early on of half as many steps.
  void on_progress(const progress& now) override {
    file_observer::on_progress(now);
    is_stale_ = run().steps() > last_look_ && (run().steps() >= 2 * last_look_ ||
                                               clock::now() - looked_at_ > std::chrono::seconds(1));
  }

  std::uint64_t next_look(std::uint64_t earliest) const override {
    if (is_stale_ || every_ == 0) {
      return is_stale_ ? earliest : never;
    }
    return (std::max<std::uint64_t>(earliest, 1) + every_ - 1) / every_ * every_;
  }

  void on_look(run_view& run) override {
    is_stale_ = false;
    last_look_ = run.steps();
    looked_at_ = clock::now();
    if (every_ == 0 || run.steps() % every_ != 0) {
      return file().set_tail(rows_now(run));
    }
    last_written_ = run.steps();
    file().write(rows_now(run));
    file().set_tail("");
  }

  void on_end(run_view& run) override {
    if (last_written_ != run.steps()) {
      file().set_tail(rows_now(run));
    }
  }

protected:
  bool holds(node_id node) const { return nodes_.holds(node); }

private:
  using clock = std::chrono::steady_clock;

  virtual std::string rows_now(run_view& run) const = 0;

  std::string heading_;
  std::uint64_t every_;
  node_filter nodes_;
  std::optional<std::uint64_t> last_written_;
  std::uint64_t last_look_ = 0;
  clock::time_point looked_at_ = clock::now();
  bool is_stale_ = false;
};

class link_statistics final : public statistics_observer {
public:
  explicit link_statistics(const observer_setup& setup)
      : statistics_observer(setup.keys, "step,from,to,packets,bytes") {}

private:
  std::string rows_now(run_view& run) const override {
    std::string rows;
    for (const link_traffic& used : run.traffic().links) {
      if (holds(used.from) || holds(used.to)) {
        rows += fmt::format("{},{},{},{},{}\r\n", run.steps(), index_of(used.from),
                            index_of(used.to), used.packets, used.bytes);
      }
    }
    return rows;
  }
};

class node_statistics final : public statistics_observer {
public:
  explicit node_statistics(const observer_setup& setup)
      : statistics_observer(setup.keys,
                            "step,node,units,updates,packets_out,bytes_out,packets_in,bytes_in,"
                            "max_lead,busy_seconds,waiting_seconds") {}

  void on_start(run_view& run) override {
    statistics_observer::on_start(run);
    totals_.assign(run.nodes().node_count(), {});
  }

  bool wants_work() const override { return true; }

  void on_work(const work_event& event) override {
    activity& own = totals_[index_of(event.pe)];
    own.updates += event.updates;
    // Simulated seconds take the place of real ones.
    if (event.is_simulated && !std::exchange(own.is_simulated, true)) {
      own.busy = own.waiting = {};
    } else if (own.is_simulated != event.is_simulated) {
      return;
    }
    own.busy += std::chrono::nanoseconds(event.obeyed - event.began);
    own.waiting += std::chrono::nanoseconds(event.ended - event.obeyed);
  }

  void on_lead(const lead_event& event) override {
    std::uint64_t& greatest = totals_[index_of(event.pe)].lead_max;
    greatest = std::max(greatest, event.lead);
  }

private:
  struct activity {
    std::uint64_t updates = 0;
    std::uint64_t lead_max = 0;
    std::chrono::duration<double> busy{};
    std::chrono::duration<double> waiting{};
    bool is_simulated = false;
  };

  std::string rows_now(run_view& run) const override {
    std::string rows;
    std::vector<link_traffic> sent(totals_.size());
    std::vector<link_traffic> received(totals_.size());
    for (const link_traffic& used : run.traffic().links) {
      for (link_traffic* total : {&sent[index_of(used.from)], &received[index_of(used.to)]}) {
        total->packets += used.packets;
        total->bytes += used.bytes;
      }
    }
    for (const node_id node : run.nodes().working_nodes()) {
      std::size_t units = 0;
      for (std::size_t layer = 0; layer < run.placement().layer_count(); ++layer) {
        units += run.placement().share(layer, node).size();
      }
      if (const std::size_t at = index_of(node); holds(node)) {
        const activity& own = totals_[at];
        rows +=
            fmt::format("{},{},{},{},{},{},{},{},{},{:.6f},{:.6f}\r\n", run.steps(), at, units,
                        own.updates, sent[at].packets, sent[at].bytes, received[at].packets,
                        received[at].bytes, own.lead_max, own.busy.count(), own.waiting.count());
      }
    }
    return rows;
  }

  std::vector<activity> totals_;
};

}  // namespace

void add_statistics_observers(registry& types) {
  types.observers.add<link_statistics>("links", "The packets and bytes on each link, as CSV");
  types.observers.add<node_statistics>("pes",
                                       "Each node's updates, packets, lead and time, as CSV");
}

}  // namespace ganglion
