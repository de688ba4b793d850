#include "timekeeping/timekeeper.hpp"

#include <utility>

#include "timekeeping/machine_hash.hpp"
#include "timekeeping/stored_state.hpp"

namespace ganglion {

namespace {

plan_outline outline_of(const plan& step) {
  plan_outline outline{.phases = step.phases, .is_hashed = step.on_state != nullptr};
  std::ranges::transform(step.feeders, std::back_inserter(outline.fed), &feeder::channel);
  std::ranges::transform(step.watchers, std::back_inserter(outline.watched), &watcher::channel);
  return outline;
}

std::shared_ptr<const program> compile_again(const call_progress& saved, const schema& net) {
  plan step{saved.outline.phases, saved.timing};
  for (const channel_id feed : saved.outline.fed) {
    step.feeders.push_back({feed, net.at(feed).element});
  }
  for (const channel_id reduction : saved.outline.watched) {
    step.watchers.push_back({reduction, net.at(reduction).element});
  }
  if (saved.outline.is_hashed) {
    step.on_state = [](std::uint64_t /*hash*/) {};
  }
  return std::make_shared<const program>(compile(step, net));
}

/// Without the prices of what the machine lacks.
bool gives_time_on(costs prices, const topology& nodes) {
  if (nodes.node_count() == nodes.pe_count()) {
    prices.switch_delay = 0;
    prices.vertical = {};
  }
  if (nodes.working_nodes().size() == 1) {
    prices = {.operation = prices.operation, .update = prices.update};
  }
  return prices.gives_time();
}

}  // namespace

timekeeper::timekeeper(const partitioned_model& model, const machine& hardware, cost_model& costs,
                       turn_port& actors, feed_slicer& feeds)
    : around_{&model, &actors, &feeds, packet_carrier(model)},
      hardware_(&hardware),
      costs_(&costs),
      machine_(&costs.lend_machine()) {}

const connection_census& timekeeper::census() {
  return census_ ? *census_ : census_.emplace(*around_.model);
}

timed_run* timekeeper::take_up(const timed_call& call, std::uint64_t steps_done,
                               const std::shared_ptr<const program>& script) {
  if (!run_ || run_->progress().call != call || run_->progress().told != steps_done) {
    return nullptr;
  }
  run_->follow(script, nullptr);
  return &*run_;
}

timed_run& timekeeper::begin(const timed_call& call, std::uint64_t steps_done, std::uint64_t tick,
                             const plan& step, const std::shared_ptr<const program>& script) {
  timed_machine& machine =
      call.counts != accounting_level::nothing
          ? costs_->lend_machine()
          : scratch_machine_.emplace(*hardware_->nodes, hardware_->costs.value(),
                                     around_.model->seed());
  while (!machine.is_at_rest()) {
    machine.next();  // The replay of lockstep steps may have left room to be given back.
  }
  return run_.emplace(around_, machine,
                      call_progress{.call = call,
                                    .outline = outline_of(step),
                                    .first_step = steps_done,
                                    .first_tick = tick,
                                    .waits_for_host = step.until || script->may_edit},
                      mail_progress(), script, census());
}

void timekeeper::come_to_rest() {
  if (run_) {
    run_->come_to_rest();
  }
}

bool timekeeper::follow_edits(bool moves_units) {
  census_.reset();
  // Feeds that were sent ahead were cut for the old connections.
  if (!run_ || moves_units || !run_->progress().outline.fed.empty()) {
    return false;
  }
  run_->follow(compile_again(run_->progress(), around_.model->schema()), &census());
  return true;
}

std::uint64_t timekeeper::end() {
  const std::uint64_t tick = run_.value().tick_after(run_.value().progress().most_begun);
  run_.reset();
  kept_.clear();
  return tick;
}

bool timekeeper::may_be_at_fixpoint(const plan_traits& traits) const {
  const controller_plan& controllers = around_.model->controllers();
  if (run_ && controllers.changes_results() && controllers.sees_outputs() &&
      run_->has_outputs_to_latch()) {
    return false;
  }
  return !run_ ||
         (!run_->has_messages_on_the_way() &&
          ((run_->progress().is_exact && !around_.model->controllers().changes_results()) ||
           traits.judges_settling || !run_->has_news_on_the_way()));
}

template <class Fill>
std::vector<std::shared_ptr<timed_turn>> timekeeper::ask_each_pe(Fill fill) {
  std::vector<std::shared_ptr<timed_turn>> turns;
  for (const node_id pe : list_holders(*around_.model)) {
    fill(*turns.emplace_back(std::make_shared<timed_turn>(timed_turn{pe})));
    around_.actors->begin_turn(turns.back());
  }
  for (const auto& turn : turns) {
    around_.actors->await_turn(*turn);
  }
  return turns;
}

timekeeper::saved_latches timekeeper::save_latches() {
  saved_latches latches;
  for (const auto& turn : ask_each_pe([](timed_turn& each) { each.saves_latches = true; })) {
    latches[turn->pe] = std::move(turn->latches);
  }
  return latches;
}

void timekeeper::load_latches(saved_latches latches) {
  ask_each_pe([&](timed_turn& each) { each.latches = std::move(latches[each.pe]); });
}

std::vector<field_piece> timekeeper::pieces_held(layer_id layer, std::string_view field) const {
  std::vector<field_piece> pieces;
  for (const auto& [pe, fields] : kept_) {
    if (const auto found = fields.find({layer, std::string(field)}); found != fields.end()) {
      pieces.push_back(found->second);
    }
  }
  return pieces;
}

staleness timekeeper::staleness() const {
  const staleness_sums& sums = around_.staleness;
  return {sums.mean(), sums.max};
}

snapshot::simulated_clock timekeeper::save() {
  clock_state state{costs_->lend_machine().state(), around_.staleness, {}, save_latches()};
  if (run_ && run_->progress().call.counts != accounting_level::nothing) {
    state.call = run_->progress();
    state.mail = run_->mail();
  }
  return {hash_machine(*around_.model, *hardware_), state.call.has_value(),
          pack_clock_state(state)};
}

void timekeeper::restore(const snapshot::simulated_clock& saved) {
  clock_state state = unpack_clock_state(saved.state);
  costs_->lend_machine().restore(std::move(state.machine));
  hold({});
  around_.staleness = state.staleness;
  load_latches(std::move(state.latches));
  if (state.call) {
    const auto script = compile_again(*state.call, around_.model->schema());
    run_.emplace(around_, *machine_, std::move(*state.call), std::move(state.mail), script,
                 census());
  }
}

void require_fit_for_simulated_clock(const machine& hardware, const timing& pace) {
  if (!hardware.costs || !gives_time_on(*hardware.costs, *hardware.nodes)) {
    throw input_error(
        "the simulated clock could never advance, since nothing on this machine takes time; give "
        "[machine.cost] a preset, or a time such as operation or latency");
  }
  if (const costs& prices = *hardware.costs;
      pace.mode == mode::asynchronous && !gives_time_on({.startup = prices.startup,
                                                         .operation = prices.operation,
                                                         .update = prices.update,
                                                         .byte_time = prices.byte_time},
                                                        *hardware.nodes)) {
    throw input_error(
        "the simulated clock could never advance: without a bound no PE waits for a link, and its "
        "updates take no time; give [machine.cost] an operation or an update");
  }
  if (!hardware.workers.empty()) {
    throw input_error(
        "the simulated clock runs in one process, since each event must wait for those before it "
        "on the whole machine; use threads in place of processes or workers");
  }
}

}  // namespace ganglion
