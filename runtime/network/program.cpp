#include "network/program.hpp"

#include <set>

#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>

namespace ganglion {

namespace {

/// Some drivers compile a plan for every step or two, so these take no memory of their own.
using process_set = boost::container::flat_set<std::size_t, std::less<>,
                                               boost::container::small_vector<std::size_t, 8>>;

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::ranges::find(range, value) != range.end();
}

void add_output(turn_program& turn, channel_id output, const std::vector<watcher>& watchers,
                const schema& net) {
  if (net.net().at(turn.layer).unit_count() == 0) {
    return;
  }
  if (!net.at(output).readers.empty()) {
    turn.posted.push_back(output);
  }
  for (const channel_id reduction : net.at(output).reductions) {
    const bool watched = std::ranges::count(watchers, reduction, &watcher::channel) > 0;
    if (watched || !net.at(reduction).readers.empty()) {
      turn.reduced.push_back({reduction, watched});
    }
  }
}

/// Adds a site after all those that feed it.
void add_site_tree(turn_program& turn, turn_program::site_use use,
                   const unit_definition& definition) {
  for (std::size_t input = use.input + 1; input < definition.inputs.size(); ++input) {
    if (definition.inputs[input]->parent == use.input) {
      add_site_tree(turn, {input, use.is_read, use.is_guarded}, definition);
    }
  }
  turn.sites.push_back(use);
  turn.sites_heard += definition.inputs[use.input]->parent ? 0 : 1;
}

bool feeds_the_unit(const input_definition& input) {
  return input.is_site() && !input.parent;
}

std::vector<id_span> list_in_id_order(const phase_program& phase, const schema& net) {
  std::map<unit_id, std::pair<unit_ref, std::size_t>> runs;
  for (const turn_program& turn : phase.turns) {
    const layer& units = net.net().at(turn.layer);
    for (std::uint32_t first = 0, end = 0; first < units.size; first = end) {
      const auto gap = units.removed.lower_bound(first);
      const std::size_t limit = std::min<std::size_t>(
          gap != units.removed.end() ? *gap : units.size, units.original_size());
      end = static_cast<std::uint32_t>(std::max<std::size_t>(limit, first + 1));
      if (!units.removed.contains(first)) {
        runs[net.id_of(turn.layer, first)] = {{turn.layer, first}, end - first};
      }
    }
  }
  std::vector<id_span> spans;
  std::size_t rank = 0;
  for (const auto& [id, run] : runs) {
    spans.push_back({run.first.layer, run.first.member, rank});
    rank += run.second;
  }
  return spans;
}

turn_program compile_turn(layer_id layer, const process_set& processes, const plan& step,
                          const schema& net) {
  const unit_definition& definition = net.at(layer).definition();
  const auto some_process = [&](auto holds) {
    return std::ranges::any_of(processes, [&](auto p) { return holds(*definition.processes[p]); });
  };
  turn_program turn{layer, {processes.begin(), processes.end()}};
  turn.may_send = definition.may_send && !net.message_types().empty();
  for (std::size_t input = 0; input < definition.inputs.size(); ++input) {
    const bool read = some_process([&](const auto& p) { return contains(*p.reads, input); });
    const bool guarded = definition.is_free_standing ||
                         some_process([&](const auto& p) { return contains(p.fresh, input); });
    if (feeds_the_unit(*definition.inputs[input]) && (read || guarded)) {
      add_site_tree(turn, {input, read, guarded}, definition);
    }
  }
  for (const channel_id output : net.at(layer).outputs) {
    if (some_process([&](const auto& p) { return contains(*p.posts, net.at(output).field); })) {
      add_output(turn, output, step.watchers, net);
    }
  }
  return turn;
}

phase_program compile_phase(const phase& turns, const plan& step, const timing& pace,
                            const schema& net) {
  std::map<layer_id, process_set> processes;
  for (const turn& granted : turns) {
    const auto& all = net.at(granted.layer).definition().processes;
    auto& allowed = processes[granted.layer];
    if (!granted.process.empty()) {
      allowed.insert(net.resolve(granted.layer, "process", all, granted.process));
    }
    for (std::size_t index = 0; granted.process.empty() && index < all.size(); ++index) {
      allowed.insert(index);
    }
  }
  phase_program result;
  result.turns.reserve(processes.size());
  for (const auto& [layer, allowed] : processes) {
    result.turns.push_back(compile_turn(layer, allowed, step, net));
    result.units += net.net().at(layer).unit_count();
  }
  if (pace.is_serial() && result.units > 0) {
    result.ticks = result.units;
    result.spans = list_in_id_order(result, net);
  } else if (pace.lets_units_run_ahead() && !pace.is_simulated()) {
    result.ticks = window_ticks;
  }
  return result;
}

/// Notes what the processes of a turn imply for the whole program.
void note_traits(program& result, const turn_program& turn, const schema& net) {
  const unit_definition& definition = net.at(turn.layer).definition();
  result.traits.is_deterministic &= !definition.is_restless() && turn.processes.size() <= 1;
  result.traits.judges_settling |= definition.is_settled || definition.is_deterministic;
  result.may_edit |= definition.edits_the_net;
  for (const std::size_t index : turn.processes) {
    const process_definition& process = *definition.processes[index];
    if (process.condition && (definition.draws_random_numbers || !result.feeds.empty())) {
      result.may_wake = true;
    }
    if (result.state_hash == hash_scope::units && !process.commands.empty()) {
      result.state_hash = hash_scope::units_and_sites;
    }
  }
}

void mark_first_turns(program& script, const schema& net) {
  std::vector<bool> has_had_one(net.layer_count());
  for (phase_program& phase : script.phases) {
    for (turn_program& turn : phase.turns) {
      turn.opens_a_step = !has_had_one[index_of(turn.layer)];
      has_had_one[index_of(turn.layer)] = true;
    }
  }
}

template <class Kind, class Callback>
void require_channel(const Callback& callback, std::string_view role, const schema& net) {
  if (!std::holds_alternative<Kind>(net.net().at(callback.channel)) ||
      net.at(callback.channel).element != callback.element) {
    throw input_error(fmt::format("plan: {} is of the wrong kind or type for its {}",
                                  net.at(callback.channel).name, role));
  }
}

void require_fit_for_free_clock(const program& script, const plan& step) {
  const auto require = [](bool holds, std::string_view demand) {
    if (!holds) {
      throw input_error(fmt::format("plan: the free clock {}", demand));
    }
  };
  require(script.timing.mode == mode::bounded || script.timing.mode == mode::asynchronous,
          "needs the bounded or the asynchronous mode");
  require(script.phases.size() == 1, "takes one phase");
  require(step.feeders.empty() && !step.until && !step.on_state && !script.may_edit,
          "has no moment between steps, so it takes no feeder, callback or edit");
  require(std::ranges::all_of(script.phases.front().turns,
                              [](const turn_program& turn) { return turn.reduced.empty(); }),
          "takes no reduction, which would be a barrier");
}

void require_fit_for_spikes(const program& script, const plan& step, const schema& net) {
  if (!script.timing.is_simulated() &&
      (script.timing.is_serial() || script.timing.lets_units_run_ahead())) {
    throw input_error("plan: a spiking net runs synchronously, or under the simulated clock");
  }
  if (script.phases.size() > 1 || script.phases.front().turns.size() < net.layer_count() ||
      !step.feeders.empty() || !step.watchers.empty() || step.on_state) {
    throw input_error(
        "plan: a spiking net's step is one turn of every layer, with no feeder, watcher or hash");
  }
}

}  // namespace

program compile(const plan& step, const timing& pace, const schema& net) {
  if (step.phases.empty() || std::ranges::any_of(step.phases, &phase::empty)) {
    throw input_error("plan: a step needs a phase, and each phase a turn");
  }
  if (pace.is_simulated() && pace.is_serial()) {
    throw input_error("plan: the simulated clock takes no serial mode");
  }
  program result{.timing = pace,
                 .state_hash = step.on_state ? hash_scope::units : hash_scope::nothing};
  result.traits.is_deterministic = step.feeders.empty() && !pace.lets_units_run_ahead();
  for (const feeder& source : step.feeders) {
    require_channel<channel::feed>(source, "feeder", net);
    if (contains(result.feeds, source.channel)) {
      throw input_error(fmt::format("plan: {} has two feeders", net.at(source.channel).name));
    }
    result.feeds.push_back(source.channel);
  }
  for (const watcher& listener : step.watchers) {
    require_channel<channel::reduction>(listener, "watcher", net);
  }
  for (const phase& turns : step.phases) {
    const auto& added = result.phases.emplace_back(compile_phase(turns, step, pace, net));
    result.ticks_per_step += added.ticks;
    for (const turn_program& turn : added.turns) {
      note_traits(result, turn, net);
    }
  }
  if (net.is_spiking()) {
    require_fit_for_spikes(result, step, net);
  }
  if (net.has_mailbox_or_timer()) {
    mark_first_turns(result, net);
  }
  if (pace.clock == clock_kind::free) {
    require_fit_for_free_clock(result, step);
  }
  return result;
}

program compile_refresh(const schema& net) {
  phase_program everyone;
  for (std::size_t index = 0; index < net.layer_count(); ++index) {
    auto& turn = everyone.turns.emplace_back(turn_program{id_at<layer_id>(index)});
    for (const channel_id output : net.at(turn.layer).outputs) {
      add_output(turn, output, {}, net);
    }
  }
  return {{everyone}, program_kind::refresh};
}

program compile_trial(const program& steps, const schema& net) {
  program trial{.kind = program_kind::inspection};
  for (const phase_program& phase : steps.phases) {
    auto& turns = trial.phases.emplace_back().turns;
    for (const turn_program& turn : phase.turns) {
      const unit_definition& definition = net.at(turn.layer).definition();
      turns.push_back({.layer = turn.layer,
                       .processes = turn.processes,
                       .question = turn_program::trial::is_unsettled});
      for (std::size_t input = 0; input < definition.inputs.size(); ++input) {
        if (feeds_the_unit(*definition.inputs[input]) && definition.can_settle()) {
          add_site_tree(turns.back(), {input, true, definition.is_free_standing}, definition);
        }
      }
    }
  }
  return trial;
}

program compile_guard_trial(const program& steps) {
  program trial{.kind = program_kind::inspection};
  for (const phase_program& phase : steps.phases) {
    for (turn_program& turn : trial.phases.emplace_back(phase_program{phase.turns}).turns) {
      turn.posted.clear();
      turn.reduced.clear();
      turn.question = turn_program::trial::is_ready;
      turn.opens_a_step = turn.may_send = false;
    }
  }
  return trial;
}

program compile_reading(layer_id layer, std::size_t input, const schema& net) {
  const unit_definition& definition = net.at(layer).definition();
  while (const auto parent = definition.inputs[input]->parent) {
    input = *parent;
  }
  turn_program turn{layer};
  add_site_tree(turn, {input, true, false}, definition);
  return {{{.turns = {turn}}}, program_kind::inspection};
}

plan update_all(const network& net, timing how) {
  phase everyone;
  for (std::size_t index = 0; index < net.layers().size(); ++index) {
    everyone.push_back({id_at<layer_id>(index)});
  }
  return {{everyone}, how};
}

}  // namespace ganglion
