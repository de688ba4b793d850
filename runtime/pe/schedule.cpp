#include "pe/schedule.hpp"

namespace ganglion {

namespace {

/// Divisible by each number of ticks that may be left in a window.
constexpr std::uint32_t luck_base = 12;
static_assert(window_ticks == 4);

}  // namespace

schedule::schedule(const partitioned_model& model, node_id pe)
    : model_(&model), pe_(pe), populations_(model.schema().layer_count()) {}

void schedule::release() {
  for (std::size_t index = 0; index < populations_.size(); ++index) {
    if (const auto layer = id_at<layer_id>(index); model_->is_rebuilt(layer)) {
      populations_[index] = {.ahead = counters(model_->members_on(layer, pe_).size())};
    }
  }
}

void schedule::open(const host_command::run& commanded, const tick_cursor& at) {
  const program& script = *commanded.program;
  const phase_program& phase = script.phases[at.phase];
  sole_.reset();
  if (!phase.spans.empty()) {
    return pick_sole_unit(script, at);
  }
  leads_ = {0, pe_};
  for (const turn_program& turn : phase.turns) {
    selection& units = populations_[index_of(turn.layer)].units;
    units.clear();
    if (!script.timing.lets_units_run_ahead()) {
      units.add({0, model_->members_on(turn.layer, pe_).size()});
      continue;
    }
    const std::uint64_t steps_left =
        commanded.start.step + commanded.steps - 1 - at.step + commanded.steps_after;
    const std::uint64_t room =
        script.timing.mode == mode::bounded ? script.timing.bound - 1 : INT64_MAX;
    pick_in_window(turn.layer, at, static_cast<std::int64_t>(std::min(room, steps_left)));
  }
}

void schedule::pick_sole_unit(const program& script, const tick_cursor& at) {
  const phase_program& phase = script.phases[at.phase];
  std::uint64_t rank = at.tick_in_phase;
  if (script.timing.mode == mode::random_serial) {
    if (const std::tuple wanted{at.step, at.phase, phase.units};
        std::exchange(order_is_for_, wanted) != wanted) {
      order_ = randomness(model_->seed(), "order", at.phase).permutation(phase.units, at.step);
    }
    rank = order_[rank];
  }
  const id_span& span = *--std::ranges::upper_bound(phase.spans, rank, {}, &id_span::first_rank);
  const auto member = static_cast<std::uint32_t>(span.first_member + rank - span.first_rank);
  sole_ = {{span.layer, member}, model_->owner(span.layer, member)};
  selection& units = populations_[index_of(span.layer)].units;
  units.clear();
  if (sole_->pe == pe_) {
    const auto members = model_->members_on(span.layer, pe_);
    units.add(std::ranges::lower_bound(members, member) - members.begin());
  }
}

void schedule::pick_in_window(layer_id layer, const tick_cursor& at, std::int64_t lead_max) {
  const auto members = model_->members_on(layer, pe_);
  population_turns& own = populations_[index_of(layer)];
  if (at.tick_in_phase == 0) {
    const randomness random(model_->seed(), "turns", index_of(layer));
    own.lead.resize(members.size());
    own.luck.resize(members.size());
    for (std::size_t index = 0; index < members.size(); ++index) {
      own.lead[index] = static_cast<std::int64_t>(own.ahead[index]) - 1;
      own.luck[index] = static_cast<std::uint16_t>(
          random.below(luck_base * luck_base * luck_base * luck_base,
                       {members[index], at.step, static_cast<std::uint32_t>(at.phase)}));
    }
  }
  const auto ticks_left = static_cast<std::uint32_t>(window_ticks - at.tick_in_phase);
  for (std::size_t index = 0; index < members.size(); ++index) {
    std::int64_t& lead = own.lead[index];
    const std::uint32_t digit = own.luck[index] % luck_base;
    own.luck[index] = static_cast<std::uint16_t>(own.luck[index] / luck_base);
    if (lead < 0 ? digit * ticks_left < luck_base
                 : digit * window_ticks < luck_base && lead < lead_max) {
      own.units.add(index);
      ++lead;
    }
    leads_.include(lead);
    if (ticks_left == 1) {
      own.ahead.set(index, lead);
    }
  }
}

std::size_t schedule::posters_among(std::span<const node_id> publishers) const {
  if (sole_) {
    return std::ranges::binary_search(publishers, sole_->pe) ? 1 : 0;
  }
  return publishers.size();
}

void schedule::answer(const query::any& question, query_answer& result) {
  const auto* gathered = std::get_if<query::gather>(&question);
  const auto* assigned = std::get_if<query::assign>(&question);
  if (gathered != nullptr && gathered->field.what == field_address::kind::leads) {
    const layer_id layer = gathered->field.layer;
    result.pieces.push_back(
        gather_counters(populations_[index_of(layer)].ahead, model_->members_on(layer, pe_)));
  } else if (assigned != nullptr && assigned->field.what == field_address::kind::leads) {
    const layer_id layer = assigned->field.layer;
    assign_counters(populations_[index_of(layer)].ahead, model_->members_on(layer, pe_),
                    *assigned->values);
  }
}

}  // namespace ganglion
