// When a PE may have its turn, and what comes of it.

#include <algorithm>
#include <utility>

#include "timekeeping/bound_tree.hpp"
#include "timekeeping/timed_run.hpp"

namespace ganglion {

namespace {

/// Under bound 0 nothing else holds back a PE that reads nobody, and its packets must wait
/// somewhere.
constexpr std::uint64_t exact_lead_max = 1024;

std::int64_t in_nanoseconds(picoseconds time) {
  return static_cast<std::int64_t>(std::min<picoseconds>(time / 1000, INT64_MAX));
}

}  // namespace

bool timed_run::has_heard_earlier_ticks(node_id pe) {
  pe_progress& own = at(pe);
  const auto& awaited = layout_of(pe).awaited;
  for (; own.first_incomplete_tick < next_tick(pe); ++own.first_incomplete_tick) {
    own.heard_by_tick.resize(std::max<std::size_t>(own.heard_by_tick.size(), 1));
    if (own.heard_by_tick.front() <
        awaited[(own.first_incomplete_tick - now_.first_tick) % awaited.size()]) {
      return false;
    }
    own.heard_by_tick.pop_front();
  }
  return true;
}

bool timed_run::may_begin(node_id pe) {
  const pe_progress& own = at(pe);
  if (own.ended >= std::min(now_.call.steps, now_.meeting.value_or(UINT64_MAX)) ||
      own.feeds_heard < (own.ended - now_.first_step + 1) * layout_of(pe).feeds) {
    return false;
  }
  if (now_.is_exact) {
    return own.ended < now_.released + (now_.waits_for_host ? 1 : exact_lead_max) &&
           own.ended < suspension_ &&
           (has_mail_ ? next_tick(pe) == mail_.open_tick && !mail_.waits_for_alarm
                      : has_heard_earlier_ticks(pe));
  }
  return !keeps_a_bound() || own.turn > 0 || own.ended < now_.timing.bound ||
         own.ended - now_.timing.bound < least_heard(now_.bound_tree[index_of(pe)]);
}

void timed_run::consider(node_id pe) {
  if (at(pe).doing != activity::waiting || layout_of(pe).turns.empty() || !may_begin(pe)) {
    return;
  }
  if (const double pace = script_->timing.pace; pace > 0) {
    if (const picoseconds start = next_tick(pe) * from_seconds(pace); start > machine_->now()) {
      return note_outlook(pe, {false, start});
    }
  }
  if (machine_->is_free(pe)) {
    at(pe).doing = activity::ready;
    now_.ready.push_back(pe);
  } else {
    machine_->wake_when_free(pe);
  }
}

// In a turn a PE computes, sends, and then lets its sites learn.
void timed_run::wake(node_id pe) {
  pe_progress& own = at(pe);
  if (own.doing == activity::computing) {
    end_turn(pe);
  }
  if (own.doing == activity::sending && machine_->is_free(pe)) {
    own.sent_at = machine_->now();
    machine_->compute(pe, own.learning);
    own.doing = activity::learning;
  }
  if (own.doing == activity::learning && !machine_->is_busy(pe)) {
    own.learnt_at = machine_->now();
    own.doing = activity::waiting;
  }
  if (own.doing == activity::sending || own.doing == activity::learning) {
    machine_->wake_when_free(pe);
  }
  consider(pe);
}

timed_turn& timed_run::fill_turn(node_id pe, std::uint64_t before_tick, bool takes_feeds) {
  std::shared_ptr<timed_turn>& turn = scratch_[index_of(pe)].turn;
  if (!turn) {
    turn = std::make_shared<timed_turn>();
  }
  *turn = {.pe = pe, .packets = std::move(turn->packets)};
  if (!now_.is_exact) {
    turn->seen_from = at(pe).seen_from;
  }
  turn->drops_late_spikes = script_->timing.drops_late_spikes;
  const std::uint64_t complete = goes_tick_by_tick() ? mail_.open_tick : before_tick;
  std::erase_if(at(pe).inbox, [&](std::uint32_t ticket) {
    const packet& item = around_->carrier.at(ticket).item;
    const bool is_due =
        std::holds_alternative<content::fed>(item.content)
            ? (takes_feeds && item.tick <= before_tick) || layout_of(pe).turns.empty()
            : !now_.is_exact || item.tick < complete;
    if (is_due) {
      turn->packets.push_back({item.source, {}, item.tick, item.is_traffic, item.content});
      around_->carrier.release(ticket);
    }
    return is_due;
  });
  return *turn;
}

void timed_run::send_turn(node_id pe) {
  pe_scratch& own = scratch_[index_of(pe)];
  own.is_out = true;
  around_->actors->begin_turn(own.turn);
}

void timed_run::await(node_id pe) {
  pe_scratch& own = scratch_[index_of(pe)];
  if (!std::exchange(own.is_out, false)) {
    return;
  }
  timed_turn& turn = *own.turn;
  around_->actors->await_turn(turn);
  pe_progress& state = at(pe);
  if (turn.command.program || turn.hashes != hash_scope::nothing) {
    state.outcome = std::move(turn.outcome);
  }
  move_append(around_->events.log.spikes, state.outcome.fired.spikes);
  if (turn.command.program && state.outcome.fired.count > 0) {
    state.seen_from = turn.tick + 1;
  }
  if (turn.command.program && has_mail_) {
    note_outlook(pe, turn.outlook);
  }
  if (turn.keeps_fields) {
    step_after(state.ended - 1).kept[pe] = std::move(turn.kept);
  }
}

void timed_run::hand_over(std::span<const node_id> pes) {
  for (const node_id pe : pes) {
    await(pe);
    if (!at(pe).inbox.empty() && !fill_turn(pe, next_tick(pe), false).packets.empty()) {
      send_turn(pe);
    }
  }
  std::ranges::for_each(pes, [this](node_id pe) { await(pe); });
}

void timed_run::begin_turns() {
  std::vector<node_id> pes = std::exchange(now_.ready, {});
  std::erase_if(pes, [&](node_id pe) {
    at(pe).doing = activity::waiting;
    if (machine_->is_free(pe) && may_begin(pe)) {
      return false;
    }
    consider(pe);  // It has had to send something since it was ready, or the host has stepped in.
    return true;
  });
  for (const node_id pe : pes) {
    begin_turn(pe);
  }
  for (const node_id pe : pes) {
    const pe_progress& own = at(pe);
    auto& known_work = scratch_[index_of(pe)].known_work;
    known_work.resize(layout_of(pe).turns.size());
    std::optional<job::compute>& work = known_work[own.turn];
    // A turn may set a timer, which must be known before more time passes.
    if (!work || !layout_of(pe).turns[own.turn].is_predictable ||
        around_->model->schema().has_mailbox_or_timer() ||
        scratch_[index_of(pe)].turn->keeps_fields) {
      await(pe);
      work = {own.outcome.fired.work.reading, own.outcome.fired.work.updates};
    }
    machine_->compute(pe, {work->operations, work->updates, next_tick(pe)});
    machine_->wake_later(pe);
  }
  send_feeds();
}

void timed_run::begin_turn(node_id pe) {
  pe_progress& own = at(pe);
  const auto& turns = layout_of(pe).turns;
  timed_turn& turn = fill_turn(pe, next_tick(pe), true);
  turn.command = {script_, {.phase = turns[own.turn].phase}, 1, now_.call.counts};
  turn.tick = next_tick(pe);
  turn.time = machine_->now();
  turn.hashes = own.turn + 1 == turns.size() ? script_->state_hash : hash_scope::nothing;
  turn.keeps_fields = own.turn == 0 && own.ended > now_.told && host_->will_look(own.ended);
  note_rest_of_turn(pe);
  own.last_turn_tick = turn.tick;
  own.doing = activity::computing;
  own.has_unread_values = false;
  now_.most_begun = std::max(now_.most_begun, own.ended + 1);
  weigh_staleness(pe);
  send_turn(pe);
}

void timed_run::weigh_staleness(node_id pe) {
  pe_progress& own = at(pe);
  const pe_layout& layout = layout_of(pe);
  own.reads = {};
  for (std::size_t index = 0; index < layout.sources.size(); ++index) {
    const auto connections = static_cast<double>(layout.turns[own.turn].connections_read[index]);
    own.reads.reads += connections;
    if (std::uint64_t heard = own.steps_heard[index];
        heard < own.ended && connections > 0 && !now_.is_exact) {
      // What a silent publisher last said still holds for all the updates that it has ended.
      pe_progress& publisher = at(layout.sources[index].second);
      heard = publisher.last_posted[layout.sources[index].first] > heard ? heard : publisher.ended;
      const std::uint64_t age = own.ended - std::min(own.ended, heard);
      own.reads.total += connections * static_cast<double>(age);
      own.reads.max = std::max(own.reads.max, age);
    }
  }
}

void timed_run::end_turn(node_id pe) {
  await(pe);
  pe_progress& own = at(pe);
  turn_outcome done = std::exchange(own.outcome, {});
  take_firings(pe, done.fired);
  own.idle_turns = done.fired.count > 0 || own.has_unread_values ? 0 : own.idle_turns + 1;
  own.learning = {done.fired.work.obeying, 0, next_tick(pe)};
  own.doing = activity::sending;
  mail_.turns_open -= goes_tick_by_tick() ? 1 : 0;
  consider_controllers_above(pe);
  if (done.fired.count == 0 && may_sleep() && !mail_.restless.contains(pe)) {
    own.doing = own.has_unread_values ? activity::waiting : activity::asleep;
    step_after(own.ended).pes_asleep += own.has_unread_values ? 0 : 1;
    return;
  }
  post_outcome(pe, done);
  step_after(own.ended).hash += done.hash;
  if (++own.turn == layout_of(pe).turns.size()) {
    end_step(pe);
  }
  note_update(pe, done.fired.count);
}

void timed_run::post_outcome(node_id pe, turn_outcome& done) {
  pe_progress& own = at(pe);
  for (packet& item : done.posted) {
    const auto* stage = std::get_if<content::leg>(&item.content);
    const auto* posting = stage != nullptr
                              ? std::get_if<content::posting>(&stage->parts->front().content)
                              : std::get_if<content::posting>(&item.content);
    bool is_news = posting == nullptr;
    if (posting != nullptr && posting->count > 0) {
      own.last_posted[posting->channel] = own.ended + 1;
      is_news = std::ranges::count(done.changed, posting->channel) > 0;
    } else if (posting != nullptr && (!now_.is_exact || has_mail_)) {
      continue;  // Nobody waits to hear that there is nothing to say.
    }
    post(std::move(item), own.ended, is_news);
  }
}

void timed_run::rouse(node_id pe) {
  pe_progress& own = at(pe);
  own.has_unread_values = true;
  if (own.doing == activity::asleep) {
    own.doing = activity::waiting;
    --step_after(own.ended).pes_asleep;
  }
}

void timed_run::take_firings(node_id pe, firing_record& fired) {
  const pe_progress& own = at(pe);
  step_after(own.ended).fired += fired.count;
  keep_first(around_->events.diverged, std::move(fired.diverged));
  std::ranges::sort(fired.events);  // At the unit grain they come in any order.
  for (fire_event& event : fired.events) {
    event.time = as_seconds(machine_->now());
  }
  move_append(around_->events.log.fires, fired.events);
  if (!fired.requests.empty()) {
    move_append(now_.requests, fired.requests);
    now_.meeting = now_.most_begun;
  }
  if (fired.count > 0 && is_counted()) {
    around_->staleness += own.reads;
    untold_reads_.resize(std::max(untold_reads_.size(), index_of(pe) + 1));
    untold_reads_[index_of(pe)] += own.reads;
  }
}

// A PE whose guards starve would otherwise use up its steps in no time.
bool timed_run::may_sleep() const {
  return !now_.is_exact && script_->phases.size() == 1 && script_->feeds.empty() &&
         !layout_.has_reductions && !script_->may_wake;
}

// A turn is told in two parts, so that observers have each update as soon as it has ended.
void timed_run::note_update(node_id pe, std::uint64_t updates) {
  if (!records_work_ || now_.call.counts == accounting_level::nothing) {
    return;
  }
  const auto& turns =
      script_->phases[(*at(pe).last_turn_tick - now_.first_tick) % script_->phases.size()].turns;
  const turn_program& first = *std::ranges::find_if(turns, [&](const turn_program& turn) {
    return !around_->model->members_on(turn.layer, pe).empty();
  });
  const auto process = first.processes.size() == 1 ? static_cast<std::uint32_t>(first.processes[0])
                                                   : work_event::any_process;
  const std::int64_t sent = in_nanoseconds(machine_->state().nodes[index_of(pe)].busy_until);
  around_->events.log.work.push_back({*at(pe).last_turn_tick, pe, first.layer, process, updates,
                                      in_nanoseconds(at(pe).began_at), sent, sent, sent, true});
}

void timed_run::note_rest_of_turn(node_id pe) {
  pe_progress& own = at(pe);
  if (records_work_ && own.last_turn_tick && own.sent_at < machine_->now() &&
      now_.call.counts != accounting_level::nothing) {
    const std::int64_t sent = in_nanoseconds(own.sent_at);
    around_->events.log.work.push_back({*own.last_turn_tick,
                                        pe,
                                        {},
                                        work_event::any_process,
                                        0,
                                        sent,
                                        sent,
                                        in_nanoseconds(own.learnt_at),
                                        in_nanoseconds(machine_->now()),
                                        true});
  }
  own.began_at = own.sent_at = own.learnt_at = machine_->now();
}

}  // namespace ganglion
