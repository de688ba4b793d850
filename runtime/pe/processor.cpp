#include "pe/processor.hpp"

#include <ganglion/detail/overloaded.hpp>

namespace ganglion {

processor::processor(const partitioned_model& model, node& owner, population_maker& populations)
    : model_(&model),
      owner_(&owner),
      population_maker_(&populations),
      exchange_(model, owner),
      schedule_(model, owner.id()),
      populations_(model.schema().layer_count()) {}

void processor::receive(packet item) {
  if (auto* given = std::get_if<content::commanded>(&item.content)) {
    commands_.push_back(std::move(*given));
  } else if (std::holds_alternative<content::least_step>(item.content) ||
             std::holds_alternative<content::halt>(item.content)) {
    if (free_clock_) {
      free_clock_->receive(item);
    } else if (!commands_.empty()) {
      early_words_.push_back(std::move(item));
    }
  } else if (std::holds_alternative<content::weights>(item.content)) {
    weights_.push_back(std::move(item));
  } else {
    exchange_.receive(std::move(item));
  }
}

void processor::advance() {
  while (!commands_.empty() && (free_clock_ || !busy_layer()) && try_next_stage()) {
  }
}

bool processor::try_next_stage() {
  switch (stage_) {
    case stage::idle:
      start(*commands_.front().command);
      break;
    case stage::subscribing:
      if (exchange_.subscriptions_missing() > 0) {
        return false;
      }
      finish();
      break;
    case stage::answering:
      reply_.merge(take_answers());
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
      reply_.steps.back().hash = take_answers().hash;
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
      if (auto result = free_clock_->advance()) {
        reply_ = std::move(*result);
        free_clock_.reset();
        finish();
        break;
      }
      return false;
  }
  return true;
}

// The last two are the node's own business, and never come here.
void processor::start(const host_command::any& given) {
  std::visit(overloaded{[&](const host_command::build&) { build(); },
                        [&](const host_command::run& steps) { start_run(steps); },
                        [&](const host_command::ask& asked) {
                          ask(asked.question);
                          stage_ = stage::answering;
                        },
                        [&](const host_command::resume& saved) {
                          exchange_.resume(saved);
                          finish();
                        },
                        [&](const host_command::update_mirror&) {
                          ask(transposing().original_rows());
                          stage_ = stage::scattering;
                        },
                        [](const host_command::tally&) {}, [](const host_command::record&) {}},
             given);
}

void processor::start_run(const host_command::run& steps) {
  cursor_ = steps.start;
  stage_ = stage::feeding;
  if (steps.program->timing.runs_free()) {
    free_clock_.emplace(*model_, commands_.front(), *owner_, exchange_, populations_);
    stage_ = stage::running_free;
    for (const packet& word : early_words_) {
      free_clock_->receive(word);
    }
  }
  early_words_.clear();
}

void processor::finish() {
  const std::uint64_t serial = commands_.front().serial;
  commands_.pop_front();
  stage_ = stage::idle;
  owner_->collect(serial, std::exchange(reply_, {}));
}

void processor::build() {
  const auto slots = exchange_.subscribe();
  owner_->flush();
  for (std::size_t layer = 0; layer < populations_.size(); ++layer) {
    if (!model_->members_on(id_at<layer_id>(layer), owner_->id()).empty()) {
      populations_[layer] = population_maker_->make_population(id_at<layer_id>(layer), slots);
      layers_.push_back(id_at<layer_id>(layer));
      has_own_actors_ |= model_->has_own_actors(layers_.back());
    }
  }
  stage_ = stage::subscribing;
}

transposition processor::transposing() const {
  return {*model_, std::get<host_command::update_mirror>(*commands_.front().command), *owner_,
          exchange_.tick()};
}

void processor::take_weights() {
  const auto& given = std::get<host_command::update_mirror>(*commands_.front().command);
  if (job_trace* log = owner_->job_trace_for(given.is_traffic)) {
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
  schedule_.answer(question, reply_);
  for (const layer_id layer : layers_) {
    populations_[index_of(layer)]->ask(question);
  }
}

reply processor::take_answers() {
  reply total;
  for (const layer_id layer : layers_) {
    total.merge(std::exchange(populations_[index_of(layer)]->answers(), {}));
  }
  return total;
}

std::optional<layer_id> processor::busy_layer() const {
  const auto is_busy = [&](layer_id layer) {
    return populations_[index_of(layer)]->answers_missing() > 0;
  };
  const auto found = has_own_actors_ ? std::ranges::find_if(layers_, is_busy) : layers_.end();
  return found != layers_.end() ? std::optional(*found) : std::nullopt;
}

template <class Visit>
void processor::for_each_turn(Visit visit) {
  for (const turn_program& turn : phase().turns) {
    if (const auto& units = populations_[index_of(turn.layer)];
        units && schedule_.includes(turn.layer)) {
      visit(*units, turn_call{&turn, exchange_.tick(), run().counts, owner_->recording().fires},
            schedule_.units(turn.layer));
    }
  }
}

void processor::begin_step() {
  const std::size_t feeds = exchange_.latch_feeds(*run().program);
  if (job_trace* log = run_trace()) {
    log->was_fed(exchange_.tick(), feeds);
  }
  reply_.steps.emplace_back();
  begin_tick();
}

void processor::begin_tick() {
  schedule_.open(run(), cursor_);
  if (run().program->timing.lets_units_run_ahead()) {
    const turn_mark& leads = reply_.marks.emplace_back(schedule_.leads());
    reply_.marks.back().tick = exchange_.tick();
    std::uint64_t& ahead_max = reply_.steps.back().ahead_max;
    ahead_max = std::max<std::uint64_t>(ahead_max, std::max<std::int64_t>(leads.most, 0));
  }
  exchange_.expect(phase(), schedule_);
  for_each_turn([&](local_population& target, const turn_call& call, const selection& units) {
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
  job_trace* const log = run_trace();
  work_done work;
  if (log != nullptr) {
    for_each_turn([&](local_population& source, const turn_call&, const selection&) {
      work += std::exchange(source.firings().work, {});
    });
    log->computed(exchange_.tick(), work.reading);
  }
  for_each_turn([&](local_population& source, const turn_call& call, const selection& units) {
    if (run().program->kind == program_kind::refresh) {
      exchange_.post_all(call, source);
    } else if (schedule_.posts(owner_->id())) {
      exchange_.post_turn(call, source, units);
    }
    exchange_.contribute(call, source);
    timer_.count_updates(source.firings().count);
    reply_.steps.back().fired += source.firings().move_into(reply_);
  });
  owner_->flush();  // The packets travel while the sites learn.
  timer_.note(&work_event::posted);
  for_each_turn([&](local_population& source, const turn_call&, const selection&) {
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
  timer_.end(reply_);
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
  if (reply_.steps.size() == run().steps) {
    finish();
  }
}

std::string processor::describe_wait() {
  if (free_clock_ && !busy_layer()) {
    return free_clock_->describe_wait();
  }
  if (const auto layer = busy_layer()) {
    return fmt::format("for {} of layer {}",
                       counted(populations_[index_of(*layer)]->answers_missing(), "actor"),
                       excerpt(model_->net().at(*layer).name));
  }
  switch (stage_) {
    case stage::subscribing:
      return "for its publishers to take its subscriptions";
    case stage::feeding:
      return "for " + model_->schema().at(*exchange_.missing_feed(*run().program)).name;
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
