#include "nodes/processor.hpp"

#include <ganglion/overloaded.hpp>

namespace ganglion {

processor::processor(const blueprint& plans, node& owner, share_maker& shares)
    : plans_(&plans),
      owner_(&owner),
      share_maker_(&shares),
      exchange_(plans, owner),
      schedule_(plans, owner.id()),
      shares_(plans.schema().layer_count()) {}

void processor::receive(packet item) {
  if (auto* given = std::get_if<content::ordered>(&item.content)) {
    orders_.push_back(std::move(*given));
  } else if (std::holds_alternative<content::floor>(item.content) ||
             std::holds_alternative<content::halt>(item.content)) {
    if (free_run_) {
      free_run_->receive(item);
    } else if (!orders_.empty()) {
      early_words_.push_back(std::move(item));
    }
  } else if (std::holds_alternative<content::weights>(item.content)) {
    weights_.push_back(std::move(item));
  } else {
    exchange_.receive(std::move(item));
  }
}

void processor::advance() {
  while (!orders_.empty() && (free_run_ || !busy_layer()) && try_next_stage()) {
  }
}

bool processor::try_next_stage() {
  switch (stage_) {
    case stage::idle:
      start(*orders_.front().order);
      break;
    case stage::subscribing:
      if (exchange_.subscriptions_missing() > 0) {
        return false;
      }
      finish();
      break;
    case stage::answering:
      report_.merge(take_answers());
      finish();
      break;
    case stage::feeding:
      if (exchange_.missing_feed(*run().program)) {
        return false;
      }
      begin_step();
      break;
    case stage::firing:
      post_tick();
      break;
    case stage::latching:
      if (!exchange_.is_complete()) {
        return false;
      }
      end_tick();
      break;
    case stage::hashing:
      report_.steps.back().hash = take_answers().hash;
      end_step();
      break;
    case stage::scattering:
      transposing().scatter(take_answers().pieces);
      owner_->flush();
      stage_ = stage::collecting;
      break;
    case stage::collecting:
      if (weights_.size() < transposing().packets_due()) {
        return false;
      }
      take_weights();
      break;
    case stage::running_free:
      if (auto result = free_run_->advance()) {
        report_ = std::move(*result);
        free_run_.reset();
        finish();
        break;
      }
      return false;
  }
  return true;
}

// The last two are the node's own business, and never come here.
void processor::start(const order::any& given) {
  std::visit(overloaded{[&](const order::build&) { build(); },
                        [&](const order::run& steps) { start_run(steps); },
                        [&](const order::ask& asked) {
                          ask(asked.question);
                          stage_ = stage::answering;
                        },
                        [&](const order::resume& saved) {
                          exchange_.resume(saved);
                          finish();
                        },
                        [&](const order::update_mirror&) {
                          ask(transposing().original_rows());
                          stage_ = stage::scattering;
                        },
                        [](const order::tally&) {}, [](const order::record&) {}},
             given);
}

void processor::start_run(const order::run& steps) {
  cursor_ = steps.start;
  stage_ = stage::feeding;
  if (steps.program->timing.runs_free()) {
    free_run_.emplace(*plans_, orders_.front(), *owner_, exchange_, shares_);
    stage_ = stage::running_free;
    for (const packet& word : early_words_) {
      free_run_->receive(word);
    }
  }
  early_words_.clear();
}

void processor::finish() {
  const std::uint64_t serial = orders_.front().serial;
  orders_.pop_front();
  stage_ = stage::idle;
  owner_->collect(serial, std::exchange(report_, {}));
}

void processor::build() {
  const auto slots = exchange_.subscribe();
  owner_->flush();
  for (std::size_t layer = 0; layer < shares_.size(); ++layer) {
    if (!plans_->share(id_at<layer_id>(layer), owner_->id()).empty()) {
      shares_[layer] = share_maker_->make_share(id_at<layer_id>(layer), slots);
      layers_.push_back(id_at<layer_id>(layer));
      has_own_actors_ |= plans_->has_own_actors(layers_.back());
    }
  }
  stage_ = stage::subscribing;
}

transposition processor::transposing() const {
  return {*plans_, std::get<order::update_mirror>(*orders_.front().order), *owner_,
          exchange_.tick()};
}

void processor::take_weights() {
  const auto& given = std::get<order::update_mirror>(*orders_.front().order);
  if (journal* log = owner_->journal_for(given.is_traffic)) {
    log->received(exchange_.tick(), weights_.size());
  }
  ask(transposing().mirrored_rows(std::exchange(weights_, {})));
  exchange_.reach_tick(exchange_.tick() + 1);
  stage_ = stage::answering;
}

void processor::ask(const query::any& question) {
  if (const auto* change = std::get_if<query::set_lanes>(&question)) {
    exchange_.set_lanes(change->lanes);
  }
  schedule_.answer(question, report_);
  for (const layer_id layer : layers_) {
    shares_[index_of(layer)]->ask(question);
  }
}

report processor::take_answers() {
  report total;
  for (const layer_id layer : layers_) {
    total.merge(std::exchange(shares_[index_of(layer)]->answers(), {}));
  }
  return total;
}

std::optional<layer_id> processor::busy_layer() const {
  const auto is_busy = [&](layer_id layer) {
    return shares_[index_of(layer)]->answers_missing() > 0;
  };
  const auto found = has_own_actors_ ? std::ranges::find_if(layers_, is_busy) : layers_.end();
  return found != layers_.end() ? std::optional(*found) : std::nullopt;
}

template <class Visit>
void processor::for_each_turn(Visit visit) {
  for (const turn_program& turn : phase().turns) {
    if (const auto& units = shares_[index_of(turn.layer)];
        units && schedule_.includes(turn.layer)) {
      visit(*units, turn_call{&turn, exchange_.tick(), run().counts, owner_->recording().fires},
            schedule_.units(turn.layer));
    }
  }
}

void processor::begin_step() {
  const std::size_t feeds = exchange_.latch_feeds(*run().program);
  if (journal* log = run_journal()) {
    log->was_fed(exchange_.tick(), feeds);
  }
  report_.steps.emplace_back();
  begin_tick();
}

void processor::begin_tick() {
  schedule_.open(run(), cursor_);
  if (run().program->timing.lets_units_run_ahead()) {
    const turn_mark& leads = report_.marks.emplace_back(schedule_.leads());
    report_.marks.back().tick = exchange_.tick();
    std::uint64_t& ahead_max = report_.steps.back().ahead_max;
    ahead_max = std::max<std::uint64_t>(ahead_max, std::max<std::int64_t>(leads.most, 0));
  }
  exchange_.expect(phase(), schedule_);
  for_each_turn([&](share& target, const turn_call& call, const selection& units) {
    if (!units.empty()) {
      if (owner_->recording().work) {
        timer_.begin(owner_->id(), call);
      }
      target.begin_turn(call, run().program, units, exchange_.latches());
    }
  });
  stage_ = stage::firing;
}

void processor::post_tick() {
  journal* const log = run_journal();
  work_done work;
  if (log != nullptr) {
    for_each_turn([&](share& source, const turn_call&, const selection&) {
      work += std::exchange(source.firings().work, {});
    });
    log->computed(exchange_.tick(), work.reading);
  }
  for_each_turn([&](share& source, const turn_call& call, const selection& units) {
    if (run().program->kind == program_kind::refresh) {
      exchange_.post_all(call, source);
    } else if (schedule_.posts(owner_->id())) {
      exchange_.post_turn(call, source, units);
    }
    exchange_.contribute(call, source);
    timer_.count_updates(source.firings().count);
    report_.steps.back().fired += source.firings().move_into(report_);
  });
  owner_->flush();  // The packets travel while the sites learn.
  timer_.note(&work_event::posted);
  for_each_turn([&](share& source, const turn_call&, const selection&) {
    source.end_turn(exchange_.latches());
  });
  timer_.note(&work_event::obeyed);
  if (log != nullptr) {
    log->computed(exchange_.tick(), work.obeying);
    log->received(exchange_.tick(), exchange_.expected());
  }
  stage_ = stage::latching;
}

void processor::end_tick() {
  const program& script = *run().program;
  timer_.end(report_);
  exchange_.close_tick(script.kind == program_kind::steps);
  if (run().is_one_tick) {
    return finish();
  }
  if (++cursor_.tick_in_phase == phase().ticks) {
    cursor_ = {cursor_.step, cursor_.phase + 1};
  }
  if (cursor_.phase < script.phases.size()) {
    begin_tick();
  } else if (script.state_hash != hash_scope::nothing) {
    ask(query::hash{script.state_hash});
    stage_ = stage::hashing;
  } else {
    end_step();
  }
}

void processor::end_step() {
  cursor_ = {cursor_.step + 1};
  stage_ = stage::feeding;
  if (report_.steps.size() == run().steps) {
    finish();
  }
}

std::string processor::describe_wait() {
  if (free_run_ && !busy_layer()) {
    return free_run_->describe_wait();
  }
  if (const auto layer = busy_layer()) {
    return fmt::format("for {} of layer {}",
                       counted(shares_[index_of(*layer)]->answers_missing(), "actor"),
                       excerpt(plans_->net().at(*layer).name));
  }
  switch (stage_) {
    case stage::subscribing:
      return "for its publishers to take its subscriptions";
    case stage::feeding:
      return "for " + plans_->schema().at(*exchange_.missing_feed(*run().program)).name;
    case stage::latching:
      return fmt::format("in tick {} for {}", exchange_.tick(),
                         exchange_.describe_missing(phase(), schedule_));
    case stage::collecting:
      return "for weights from " + counted(transposing().packets_due() - weights_.size(), "PE");
    default:
      return "";
  }
}

}  // namespace ganglion
