#include "monitor/monitor.hpp"

#include <utility>

namespace ganglion::frontend {

namespace {

constexpr std::chrono::milliseconds frame_time{100};
/// The run works at least this many times as long as its last frame took to make.
constexpr int work_per_frame = 20;
/// Of one kind, in one `frame_time`. To write out more would slow the run.
constexpr std::uint64_t batch_events_max = 20'000;

}  // namespace

monitor::monitor(monitor_server& server, const std::string& title, const experiment& trial)
    : server_(&server),
      runs_free_(trial.timing().runs_free()),
      leads_(trial.hardware().nodes->pe_count()) {
  server.set_greeting(as_text({{"event", "start"},
                               {"title", title},
                               {"model", trial.kind()},
                               {"mode", name_of(trial.timing().mode)},
                               {"clock", name_of(trial.timing().clock)},
                               {"units", trial.size().units},
                               {"machine", machine_json(*trial.hardware().nodes)}}));
}

void monitor::on_start(run_view& /*run*/) {
  wanted_ = server_->wanted();
}

std::uint64_t monitor::next_look(std::uint64_t earliest) const {
  const stream_set asked = server_->wanted();
  if (server_->steering().is_paused() || asked != wanted_ ||
      (asked.any() && clock::now() >= next_frame_)) {
    return earliest;
  }
  return runs_free_ ? earliest + steps_between_looks_ - 1 : never;
}

void monitor::on_look(run_view& run) {
  const clock::time_point start = clock::now();
  steps_between_looks_ =
      start - last_look_ < frame_time ? 2 * steps_between_looks_ : (steps_between_looks_ + 1) / 2;
  steering& wheel = server_->steering();
  const bool is_paused = wheel.is_paused();
  send_events();
  if (is_paused || (start >= next_frame_ && holds(server_->wanted(), stream::frame))) {
    send_frame(run, is_paused ? "paused" : "running");
  }
  const clock::time_point end = clock::now();
  if (start >= next_frame_) {
    next_frame_ = end + std::max<clock::duration>(frame_time, work_per_frame * (end - start));
  }
  if (is_paused) {
    run.announce_pause();
    wheel.await_leave([&] { return run.is_asked_to_stop(); });
    next_frame_ = {};
    steps_between_looks_ = 1;
  }
  wanted_ = server_->wanted();
  last_look_ = clock::now();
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
  curves_.add(point);
  add(stream::curve, point);
}

void monitor::on_lead(const lead_event& event) {
  leads_[index_of(event.pe)] = std::max(leads_[index_of(event.pe)], event.lead);
}

// Storing and scoring have no steps between which to look, so this is all that clients hear of
// them.
void monitor::on_progress(const progress& now) {
  progress_["activity"] = now.activity;
  progress_["done"] = now.steps_done;
  progress_["planned"] = now.steps_planned;
  if (clock::now() >= next_word_) {
    send_events();
    json word{{"event", "progress"}};
    word.update(progress_);
    server_->publish(stream::frame, {std::make_shared<const std::string>(as_text(word)), false, 1});
  }
}

void monitor::on_end(run_view& run) {
  send_events();
  if (holds(server_->wanted(), stream::frame)) {
    send_frame(run, run.is_asked_to_stop() ? "stopped" : "ended");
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

void monitor::send_frame(run_view& run, std::string_view state) {
  json frame{{"event", "frame"}, {"state", state}, {"step", run.steps()}};
  frame.update(progress_);
  frame["traffic"] = traffic_json(run);
  frame["leads"] = std::exchange(leads_, std::vector<std::uint64_t>(leads_.size()));
  frame["layers"] = layers_json(run);
  for (const json& map : frame["layers"]) {
    mean_outputs_.add({"mean of " + map["name"].get<std::string>(), run.steps(), map["mean"]});
  }
  frame["curves"] = (curves_.empty() ? mean_outputs_ : curves_).as_json();
  server_->publish(stream::frame, {std::make_shared<const std::string>(as_text(frame)), true});
}

}  // namespace ganglion::frontend
