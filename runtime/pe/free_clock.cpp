#include "pe/free_clock.hpp"

namespace ganglion {

free_clock::free_clock(const partitioned_model& model, const content::commanded& given, node& owner,
                       exchange& channels,
                       std::span<const std::unique_ptr<local_population>> populations)
    : serial_(given.serial),
      order_(&std::get<host_command::run>(*given.command)),
      owner_(&owner),
      channels_(&channels),
      first_tick_(channels.tick()),
      steps_(order_->steps) {
  for (const turn_program& turn : order_->program->phases.front().turns) {
    for (const channel_id channel : turn.posted) {
      lasts_missing_ += channels.publisher_count(channel);
    }
    if (const auto& units = populations[index_of(turn.layer)]) {
      const std::size_t count = model.members_on(turn.layer, owner.id()).size();
      layers_.push_back({&turn, units.get(), std::vector<std::uint64_t>(count),
                         std::vector<std::uint64_t>(count, idle)});
      units->follow_turns(true);
    }
  }
  if (!layers_.empty()) {
    events_.marks.push_back({first_tick_, owner.id(), 0, 0});
  }
  channels.reach_tick(first_tick_ + 1);
  ask_to_be_woken();
}

void free_clock::receive(const packet& item) {
  if (const auto* risen = std::get_if<content::least_step>(&item.content);
      risen != nullptr && risen->serial == serial_) {
    least_step_ = std::min(risen->steps, order_->steps);
    channels_->reach_tick(item.tick + 1);
    ask_to_be_woken();
  } else if (const auto* word = std::get_if<content::halt>(&item.content);
             word != nullptr && word->serial == serial_) {
    steps_ = 0;
    ask_to_be_woken();
  }
}

// Turns begin only on waking. So between two of them the PE reads its mail, and the other actors of
// its thread have their go.
void free_clock::ask_to_be_woken() {
  if (!has_posted_last_ && !std::exchange(awaits_waking_, true)) {
    owner_->wake_later();
  }
}

std::optional<reply> free_clock::advance() {
  lasts_missing_ -= channels_->latch_latest(first_tick_);
  const bool was_woken = std::exchange(is_awake_, false);
  if (was_woken) {
    awaits_waking_ = false;
    begin_turns();
  }
  if (end_turns()) {
    if (std::ranges::all_of(layers_,
                            [](auto& part) { return part.units->answers_missing() == 0; })) {
      timer_.end(events_);
    }
    ask_to_be_woken();
  }
  if (was_woken && !has_posted_last_) {
    tell_progress();
    lasts_missing_ -= channels_->latch_latest(first_tick_);
  }
  if (!has_posted_last_ || lasts_missing_ > 0 || awaits_waking_) {
    return std::nullopt;
  }
  events_.tick_reached = channels_->tick();
  events_.steps = {{updates_}};
  return std::move(events_);
}

turn_call free_clock::call_of(const layer_run& part) const {
  return {part.turn, channels_->tick(), order_->counts, owner_->recording().fires};
}

void free_clock::begin_turns() {
  const timing& rule = order_->program->timing;
  const std::uint64_t limit =
      rule.mode == mode::bounded ? std::min(steps_, least_step_ + rule.bound) : steps_;
  turn_mark mark{channels_->tick(), owner_->id()};
  bool any_began = false;
  for (layer_run& part : layers_) {
    chosen_.clear();
    for (std::size_t index = 0; index < part.turns_begun.size(); ++index) {
      if (part.busy_since[index] == idle && part.turns_begun[index] < limit) {
        chosen_.add(index);
        part.busy_since[index] = channels_->tick();
        ++part.turns_begun[index];
      }
      mark.include(static_cast<std::int64_t>(part.turns_begun[index]));
    }
    if (!chosen_.empty()) {
      if (owner_->recording().work) {
        timer_.begin(owner_->id(), call_of(part));
      }
      part.units->begin_turn(call_of(part), order_->program, chosen_, channels_->latches());
      any_began = true;
    }
  }
  if (any_began) {
    events_.marks.push_back(mark);
    channels_->reach_tick(channels_->tick() + 1);
  }
}

bool free_clock::end_turns() {
  bool any_ended = false;
  for (layer_run& part : layers_) {
    const auto finished = part.units->take_finished();
    for (const index_range run : finished) {
      std::fill(&part.busy_since[run.first], &part.busy_since[run.end - 1] + 1, idle);
    }
    if (!finished.empty()) {
      channels_->post_latest(call_of(part), *part.units, false);
      timer_.note(&work_event::posted);
      part.units->end_turn(channels_->latches());
      timer_.note(&work_event::obeyed);
      timer_.count_updates(part.units->firings().count);
      updates_ += part.units->firings().move_into(events_);
      any_ended = true;
    }
  }
  return any_ended;
}

void free_clock::tell_progress() {
  std::uint64_t steps = UINT64_MAX;
  std::uint64_t oldest_tick = idle;
  for (const layer_run& part : layers_) {
    for (std::size_t index = 0; index < part.turns_begun.size(); ++index) {
      steps = std::min(steps, part.turns_begun[index] - (part.busy_since[index] == idle ? 0 : 1));
      oldest_tick = std::min(oldest_tick, part.busy_since[index]);
    }
  }
  if (steps >= steps_ && oldest_tick == idle) {
    for (const layer_run& part : layers_) {
      channels_->post_latest(call_of(part), *part.units, true);
      part.units->follow_turns(false);
    }
    has_posted_last_ = true;
    steps = UINT64_MAX;
  } else {
    oldest_tick = std::min(oldest_tick, channels_->tick());
  }
  if (std::exchange(steps_told_, steps) != steps) {
    events_.tick_reached = channels_->tick();
    owner_->handle(
        {.source = owner_->id(),
         .targets = to_node(owner_->id()),
         .content = content::progress{serial_, steps, oldest_tick,
                                      std::make_shared<reply>(std::exchange(events_, {}))}});
  }
}

std::string free_clock::describe_wait() const {
  return has_posted_last_ ? "for the last postings of " + counted(lasts_missing_, "publisher")
                          : fmt::format("for the slowest unit to pass step {}", least_step_);
}

}  // namespace ganglion
