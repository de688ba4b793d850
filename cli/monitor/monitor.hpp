#pragma once

#include <ganglion/experiment.hpp>

#include "monitor/frames.hpp"
#include "monitor/server.hpp"

namespace ganglion::frontend {

/// The observer behind `--listen`. It makes frames for the server's clients, holds the run while
/// they have paused it, and carries out their orders. Without a client it looks at nothing.
class monitor final : public observer, public run_steerer {
public:
  /// `server` and `trial` must outlive it. `file` is the experiment's.
  monitor(monitor_server& server, std::filesystem::path file, const experiment& trial);

  void on_start(run_view& run) override;
  std::uint64_t next_look(std::uint64_t earliest) const override;
  void on_look(run_view& run) override;

  bool wants_fires() const override { return holds(wanted_, stream::fire); }
  bool wants_hops() const override { return holds(wanted_, stream::hop); }
  bool wants_spikes() const override { return frames_.wants_spikes(); }
  bool wants_curves() const override { return true; }

  void on_fire(const fire_event& event) override;
  void on_hop(const hop_event& event) override;
  void on_spikes(std::span<const spike_event> events) override { frames_.add(events); }
  void on_text(std::string_view line) override;
  void on_curve(const curve_value& point) override;
  void on_lead(const lead_event& event) override { frames_.add(event); }
  void on_progress(const progress& now) override;
  void on_end(run_view& run) override;
  void close() override;

  bool wants_turn() const override { return server_->steering().has_orders(); }
  void take_turn(run_controls& run) override;

  /// What clients have done that the experiment's settings do not say.
  const std::vector<std::string>& notes() const { return notes_; }

private:
  using clock = std::chrono::steady_clock;

  struct batch {
    std::string lines;
    std::uint64_t events = 0;
    std::uint64_t lost = 0;
  };

  template <class Event>
  void add(stream kind, const Event& event);
  void hear_wishes(const run_view& run);
  void carry_out(const steering::orders& given, run_controls& run);
  void send_events();
  void send_line(stream kind, const json& event);
  void send_notice(const std::string& text);
  void send_frame(run_view& run, std::string_view state);

  monitor_server* server_;
  std::filesystem::path file_;
  run_view* run_ = nullptr;
  bool runs_free_;
  stream_set wanted_;  ///< As of the last look.
  std::array<batch, stream_names.size()> batches_;
  frame_maker frames_;
  json progress_{{"activity", "starting"}, {"done", 0}, {"planned", 0}};
  /// Scoring may follow, in which there is no look, so the last step of an activity gets a frame.
  bool has_finished_activity_ = false;
  std::vector<std::string> notes_;
  clock::time_point next_frame_;
  clock::time_point next_extra_frame_;
  clock::time_point next_word_;
  // Under the free clock a look must be planned ahead.
  clock::time_point last_look_ = clock::now();
  std::uint64_t steps_between_looks_ = 1;
};

}  // namespace ganglion::frontend
