#include "pe/pe_state.hpp"

#include <algorithm>

namespace ganglion {

namespace {

/// Empty for a question to all. A net of many layers is read one by one.
std::optional<layer_id> layer_asked(const query::any& question) {
  if (const auto* reading = std::get_if<query::gather>(&question)) {
    return reading->field.layer;
  }
  if (const auto* filling = std::get_if<query::fill>(&question)) {
    return filling->field.layer;
  }
  if (const auto* copying = std::get_if<query::copy>(&question)) {
    return copying->field.layer;
  }
  const auto* writing = std::get_if<query::assign>(&question);
  return writing != nullptr ? std::optional(writing->field.layer) : std::nullopt;
}

}  // namespace

pe_state::pe_state(const partitioned_model& model, node& owner, population_maker& maker)
    : model_(&model),
      owner_(&owner),
      maker_(&maker),
      ports_(model, owner),
      turns_(model, owner.id()),
      populations_(model.schema().layer_count()),
      messages_(model, owner, populations_) {
  release();
}

void pe_state::release() {
  ports_.release();
  turns_.release();
  spikes_.reset();
  for (const layer_id layer : layers_) {
    if (model_->is_rebuilt(layer)) {
      populations_[index_of(layer)].reset();
    }
  }
  layers_ = model_->layers_on(owner_->id());
  layers_with_actors_.clear();
}

void pe_state::build() {
  const latch_layouts& slots = ports_.subscribe();
  owner_->flush();
  if (model_->schema().is_spiking()) {
    spikes_ = std::make_unique<spike_port>(*model_, *owner_);
  }
  for (const layer_id layer : layers_) {
    if (auto& units = populations_[index_of(layer)]) {
      units->ask(query::rewire{});
    } else {
      units = maker_->make_population(layer, slots);
    }
    if (model_->has_own_actors(layer)) {
      layers_with_actors_.push_back(layer);
    }
  }
}

void pe_state::ask(const query::any& question) {
  if (const auto* change = std::get_if<query::set_lanes>(&question)) {
    ports_.set_lanes(change->lanes);
  }
  turns_.answer(question, own_answer_);
  if (spikes_) {
    spikes_->answer(question, own_answer_);
  }
  if (const std::optional<layer_id> only = layer_asked(question)) {
    if (local_population* units = population(*only)) {
      units->ask(question);
      asked_ = {*only};
    }
    return;
  }
  for (const layer_id layer : layers_) {
    population(layer)->ask(question);
  }
  asked_ = layers_;
}

query_answer pe_state::take_answers() {
  for (const layer_id layer : asked_) {
    own_answer_.merge(std::exchange(population(layer)->answers(), {}));
  }
  asked_.clear();
  return std::exchange(own_answer_, {});
}

prospects pe_state::outlook(const program& script, std::optional<picoseconds> now) const {
  prospects found;
  for (const phase_program& phase : script.phases) {
    for (const turn_program& turn : phase.turns) {
      if (const local_population* units = population(turn.layer);
          turn.opens_a_step && units != nullptr && units->mail() != nullptr) {
        found.merge(units->mail()->prospects(now));
      }
    }
  }
  return found;
}

std::optional<layer_id> pe_state::busy_layer() const {
  const auto found = std::ranges::find_if(layers_with_actors_, [&](layer_id layer) {
    return population(layer)->answers_missing() > 0;
  });
  return found != layers_with_actors_.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace ganglion
