#include "monitor/monitor.hpp"

#include <fmt/format.h>

#include <utility>

#include <ganglion/detail/wording.hpp>

#include "report/machine_data.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::chrono::milliseconds frame_time{100};
/// The run works at least this many times as long as its last frame took to make.
constexpr int work_per_frame = 20;
/// Of one kind, in one `frame_time`. To write out more would slow the run.
constexpr std::uint64_t batch_events_max = 20'000;

}  // namespace

monitor::monitor(monitor_server& server, std::filesystem::path file, const experiment& trial)
    : server_(&server),
      file_(std::move(file)),
      runs_free_(trial.timing().runs_free()),
      frames_(trial) {
  steering& wheel = server.steering();
  wheel.has_bound = trial.timing().mode == mode::bounded;
  wheel.can_save = !runs_free_;
  server.add_greeting(as_text({{"event", "start"},
                               {"title", file_.filename()},
                               {"model", trial.kind()},
                               {"mode", name_of(trial.timing().mode)},
                               {"clock", name_of(trial.timing().clock)},
                               {"units", trial.size().units},
                               {"can_save", !runs_free_},
                               {"machine", machine_json(*trial.hardware().nodes)}}));
}

void monitor::on_start(run_view& run) {
  run_ = &run;
  server_->steering().note_step(run.steps());
  server_->add_greeting(as_text({{"event", "net"}, {"net", net_json(run.net(), run.placement())}}),
                        stream::report);
  frames_.start(run);
  hear_wishes(run);
}

void monitor::hear_wishes(const run_view& run) {
  wanted_ = server_->wanted();
  frames_.follow_spikes(run, holds(wanted_, stream::frame));
}

std::uint64_t monitor::next_look(std::uint64_t earliest) const {
  const stream_set asked = server_->wanted();
  if (wants_turn() || asked != wanted_ ||
      (asked.any() && (has_finished_activity_ || clock::now() >= next_frame_))) {
    return earliest;
  }
  return std::clamp(server_->steering().last_step(), earliest,
                    runs_free_ ? earliest + steps_between_looks_ - 1 : never);
}

void monitor::on_look(run_view& run) {
  const clock::time_point start = clock::now();
  steps_between_looks_ =
      start - last_look_ < frame_time ? 2 * steps_between_looks_ : (steps_between_looks_ + 1) / 2;
  steering& wheel = server_->steering();
  wheel.note_step(run.steps());
  const bool is_paused = wheel.is_held();
  const bool is_extra = std::exchange(has_finished_activity_, false);
  const bool is_due = start >= next_frame_ || is_extra;
  send_events();
  const bool is_watched = holds(server_->wanted(), stream::frame);
  if (!is_paused && !is_extra && is_watched && !holds(wanted_, stream::frame)) {
    frames_.start(run);  // Nobody has looked for some time, so what has added up is not recent.
  } else if (is_paused || (is_due && is_watched)) {
    send_frame(run, is_paused ? "paused" : "running");
  }
  if (const clock::time_point end = clock::now(); is_due) {
    next_frame_ = end + std::max<clock::duration>(frame_time, work_per_frame * (end - start));
    next_extra_frame_ = is_extra ? next_frame_ : next_extra_frame_;
  }
  if (is_paused) {
    run.announce_pause();
    wheel.wait([&] { return run.is_asked_to_stop(); });
    next_word_ = {};
    steps_between_looks_ = 1;
  }
  hear_wishes(run);
  last_look_ = clock::now();
}

void monitor::take_turn(run_controls& run) {
  steering& wheel = server_->steering();
  while (wheel.has_orders()) {
    carry_out(wheel.take_orders(), run);
    wheel.wait([&] { return run_->is_asked_to_stop(); });
  }
}

void monitor::carry_out(const steering::orders& given, run_controls& run) {
  const std::string step = with_commas(run_->steps());
  if (given.bound) {
    run.set_bound(*given.bound);
    send_notice(fmt::format("The bound is {} after step {}.", *given.bound, step));
    notes_.push_back(fmt::format(
        "the bound was set to {} after step {}, so the settings alone do not give this result",
        *given.bound, step));
  }
  if (given.saves) {
    try {
      const auto saved =
          run.save(fmt::format("{}.step-{}.ckpt", file_.stem().string(), run_->steps()));
      send_notice(fmt::format("Saved step {} as {}.", step, absolute(saved).string()));
    } catch (const std::runtime_error& error) {
      // The run is worth more than this save.
      send_notice(fmt::format("Step {} was not saved: {}", step, error.what()));
    }
  }
}

template <class Event>
void monitor::add(stream kind, const Event& event) {
  batch& held = batches_.at(static_cast<std::size_t>(kind));
  if (held.events < batch_events_max) {
    held.lines += as_json_line(event);
    ++held.events;
  } else {
    ++held.lost;
  }
}

void monitor::on_fire(const fire_event& event) {
  add(stream::fire, event);
}

void monitor::on_hop(const hop_event& event) {
  add(stream::hop, event);
}

void monitor::on_text(std::string_view line) {
  add(stream::text, line);
  if (clock::now() >= next_word_) {
    send_events();
  }
}

void monitor::on_curve(const curve_value& point) {
  frames_.add(point);
  add(stream::curve, point);
}

// Storing and scoring have no steps between which to look, so this is all that clients hear of
// them.
void monitor::on_progress(const progress& now) {
  const bool is_new = progress_["activity"] != now.activity;
  server_->steering().note_step(run_->steps());
  progress_["activity"] = now.activity;
  progress_["done"] = now.steps_done;
  progress_["planned"] = now.steps_planned;
  has_finished_activity_ = !now.is_scoring && now.steps_planned > 0 &&
                           now.steps_done == now.steps_planned && clock::now() >= next_extra_frame_;
  if (is_new || clock::now() >= next_word_) {
    send_events();
    json word{{"event", "progress"},
              {"state", now.is_scoring ? "scoring" : "running"},
              {"step", run_->steps()}};
    word.update(progress_);
    send_line(stream::frame, word);
  }
}

void monitor::on_end(run_view& run) {
  send_events();
  if (holds(server_->wanted(), stream::frame)) {
    send_frame(run, run.is_asked_to_stop() ? "stopped" : "ending");
  }
}

void monitor::close() {
  send_events();
  if (wants_turn()) {
    send_notice("The run had taken its last step, so that was not done.");
  }
}

void monitor::send_events() {
  next_word_ = clock::now() + 3 * frame_time;
  for (std::size_t kind = 0; kind < batches_.size(); ++kind) {
    if (batch held = std::exchange(batches_[kind], {}); held.events > 0) {
      server_->publish(static_cast<stream>(kind),
                       {std::make_shared<const std::string>(std::move(held.lines)), false,
                        held.events, held.lost});
    }
  }
}

void monitor::send_line(stream kind, const json& event) {
  server_->publish(kind, {std::make_shared<const std::string>(as_text(event)), false, 1});
}

void monitor::send_notice(const std::string& text) {
  send_line(stream::text, {{"event", "notice"}, {"text", text}});
}

void monitor::send_frame(run_view& run, std::string_view state) {
  json frame{{"event", "frame"}, {"state", state}, {"step", run.steps()}};
  frame.update(progress_);
  frames_.fill(frame, run);
  server_->publish(stream::frame, {std::make_shared<const std::string>(as_text(frame)), true});
}

}  // namespace ganglion::frontend
