#pragma once

#include <ganglion/experiment.hpp>

#include "monitor/frames.hpp"
#include "monitor/server.hpp"

namespace ganglion::frontend {

/// The observer behind `--listen`. It makes frames for the server's clients, and holds the run
/// while they have paused it. Without a client it looks at nothing.
class monitor final : public observer {
public:
  /// `server` must outlive it.
  monitor(monitor_server& server, const std::string& title, const experiment& trial);

  void on_start(run_view& run) override;
  std::uint64_t next_look(std::uint64_t earliest) const override;
  void on_look(run_view& run) override;

  bool wants_fires() const override { return holds(wanted_, stream::fire); }
  bool wants_hops() const override { return holds(wanted_, stream::hop); }
  bool wants_curves() const override { return true; }

  void on_fire(const fire_event& event) override;
  void on_hop(const hop_event& event) override;
  void on_text(std::string_view line) override;
  void on_curve(const curve_value& point) override;
  void on_lead(const lead_event& event) override;
  void on_progress(const progress& now) override;
  void on_end(run_view& run) override;
  void close() override { send_events(); }

private:
  using clock = std::chrono::steady_clock;

  struct batch {
    std::string lines;
    std::uint64_t events = 0;
    std::uint64_t lost = 0;
  };

  template <class Event>
  void add(stream kind, const Event& event);
  void send_events();
  void send_frame(run_view& run, std::string_view state);

  monitor_server* server_;
  bool runs_free_;
  stream_set wanted_;  ///< As of the last look.
  std::array<batch, stream_names.size()> batches_;
  json progress_{{"activity", "starting"}, {"done", 0}, {"planned", 0}};
  std::vector<std::uint64_t> leads_;  ///< By PE: the greatest since the last frame.
  curve_book curves_;
  curve_book mean_outputs_;
  clock::time_point next_frame_;
  clock::time_point next_word_;
  // Under the free clock a look must be planned ahead.
  clock::time_point last_look_ = clock::now();
  std::uint64_t steps_between_looks_ = 1;
};

}  // namespace ganglion::frontend
