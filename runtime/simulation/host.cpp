#include <ganglion/host.hpp>

#include <sched.h>

#include <ganglion/detail/cgroup.hpp>

#include "simulation/raised_flag.hpp"
#include "simulation/run_loop.hpp"
#include "simulation/snapshots.hpp"

namespace ganglion {

namespace {

std::uint64_t hash_shared_weights(const partitioned_model& model) {
  std::uint64_t sum = 0;
  for (std::uint32_t index = 0; index < model.net().projections().size(); ++index) {
    const auto id = id_at<projection_id>(index);
    if (model.schema().at(id).shares_with == id) {
      std::vector<float> weights = *model.wiring(id).shared_weights();
      const field_hasher hasher({id_at<layer_id>(layers_max)}, element_of<float>());
      sum += hasher.of_row(index, std::as_writable_bytes(std::span(weights)));
    }
  }
  return sum;
}

/// Empty for a member that the layer lacks.
std::vector<connection> connections_of(const partitioned_model& model, projection_id id,
                                       std::uint32_t member) {
  const layer& targets = model.net().at(model.net().at(id).target);
  std::vector<connection> row;
  if (member < targets.size && !targets.removed.contains(member)) {
    model.wiring(id).connections_of(member, row);
  }
  return row;
}

}  // namespace

std::size_t core_count() {
  cpu_set_t allowed;
  const double cores =
      sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // Threads wait for each other at every tick, so a quota is rounded down: one that is throttled
  // holds all of them up.
  static const std::optional<double> quota = read_cgroup_limits().cores;
  return static_cast<std::size_t>(std::clamp(quota.value_or(cores), 1.0, cores));
}

class host::implementation {
public:
  implementation(network net, const machine& hardware, const registry& types, std::uint64_t seed,
                 run_options options)
      : live(std::move(net), hardware, types, seed, std::move(options)) {}

  /// A run that has stopped may still be scored.
  void require_running() const {
    if (!live.position().is_aside) {
      marks.require_running();
    }
  }

  /// False while the host catches up, since the snapshot holds those changes already.
  bool takes_changes() const {
    require_running();
    return marks.goal() == nullptr;
  }

  /// The net, for a question to it.
  deployment& asked() {
    marks.require_answers();
    return live;
  }

  deployment live;
  network_editor editor{live};
  bookmarks marks;
  observer_set observers{live, marks};
  run_loop steps{live, editor, marks, observers};
  std::chrono::duration<double> time_aside{};
};

host::host(network net, const machine& hardware, const registry& types, std::uint64_t seed,
           run_options options)
    : self_(std::make_unique<implementation>(std::move(net), hardware, types, seed,
                                             std::move(options))) {
  self_->live.refresh_latches();
}

host::~host() = default;

const network& host::net() const {
  return self_->live.model().net();
}

std::uint64_t host::repeat(const plan& step, std::uint64_t steps) {
  self_->require_running();
  return self_->steps.repeat(step, steps);
}

void host::micro_step(const plan& step) {
  self_->require_running();
  self_->marks.require_answers();
  self_->steps.micro_step(step);
}

std::uint64_t host::last_updates() const {
  return self_->steps.last_updates();
}

plan_traits host::traits(const plan& step) const {
  return compile(step, self_->live.model().schema()).traits;
}

bool host::is_settled(const plan& step) {
  const schema& types = self_->live.model().schema();
  return !self_->asked().inspect(compile_trial(compile({step.phases}, types), types)).is_unsettled;
}

void host::reset() {
  if (self_->takes_changes()) {
    self_->live.ask(query::reset{});
    self_->live.note_changed_outputs();
  }
}

void host::shake(float temperature) {
  if (!(temperature >= 0) || std::isinf(temperature)) {
    throw input_error("a temperature is a finite number, 0 or more");
  }
  if (self_->takes_changes()) {
    self_->live.ask(query::shake{temperature, self_->live.position().shakes++});
    self_->live.note_changed_outputs();
  }
}

void host::edit(const std::vector<edit::any>& edits) {
  if (self_->takes_changes()) {
    self_->steps.apply(edits);
  }
}

void host::update_mirror(projection_id mirror) {
  if (self_->takes_changes()) {
    self_->steps.update_mirror(mirror);
  }
}

void host::set_lanes(std::size_t lanes) {
  if (self_->takes_changes()) {
    self_->live.set_lanes(lanes);
  }
}

std::size_t host::lanes() const {
  return self_->live.position().lanes;
}

field_values host::gather(layer_id layer, std::string_view field) {
  return self_->asked().gather(layer, field);
}

void host::assign(layer_id layer, std::string_view field, field_values values) {
  if (self_->takes_changes()) {
    self_->live.assign(layer, field, std::move(values));
  }
}

std::uint64_t host::digest() {
  return self_->asked().ask(query::hash{hash_scope::units_and_sites}).hash +
         hash_shared_weights(self_->live.model());
}

void host::require_finite() {
  if (const auto found = self_->asked().ask(query::finiteness{}).diverged) {
    self_->live.report_divergence(*found, "after step " + with_commas(steps()));
  }
}

snapshot host::save() {
  snapshot saved = save_state(self_->asked());
  saved.edits = self_->editor.log();
  saved.lead_max = lead_max();
  return saved;
}

void host::restore(const snapshot& saved) {
  if (self_->takes_changes()) {
    self_->editor.rewind_to(saved.edits);
    restore_state(self_->live, saved);
    self_->steps.set_lead_max(saved.lead_max);
  }
}

void host::set_save_points(save_points points) {
  self_->marks.set(std::move(points), steps());
}

bool host::has_stopped() const {
  return self_->marks.has_stopped();
}

void host::pause() {
  self_->steps.pause_between_repeats();
}

bool host::is_asked_to_stop() const {
  return self_->live.model().is_asked_to_stop();
}

void host::return_to(bookmark place, std::function<void()> on_arrival) {
  self_->live.position().steps = 0;
  self_->marks.head_for(std::move(place), std::move(on_arrival));
}

bool host::is_catching_up() const {
  return self_->marks.goal() != nullptr;
}

void host::skip_to_bookmark() {
  if (const bookmark* goal = self_->marks.goal()) {
    self_->live.position().steps = goal->first_step;
  }
}

void host::announce(std::string activity, std::uint64_t steps) {
  self_->steps.announce(std::move(activity), steps);
}

void host::say(std::string_view line) {
  self_->observers.tell(line);
}

void host::chart(const curve_value& point) {
  self_->observers.tell(point);
}

bool host::is_charted() const {
  return self_->observers.wants_curves();
}

void host::close_observers() {
  self_->observers.close();
}

void host::aside(const std::function<void()>& scoring) {
  self_->observers.look_at_step_zero();
  if (is_catching_up()) {
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  const raised_flag is_aside(self_->live.position().is_aside);
  scoring();
  if (!is_aside.was_raised()) {
    self_->time_aside += std::chrono::steady_clock::now() - start;
  }
}

std::uint64_t host::steps() const {
  return self_->live.position().steps;
}

std::uint64_t host::ticks() const {
  return self_->live.position().ticks;
}

std::uint64_t host::lead_max() const {
  return self_->steps.lead_max();
}

bool host::is_reproducible() const {
  return !self_->steps.has_run_free();
}

std::chrono::duration<double> host::time_aside() const {
  return self_->time_aside;
}

traffic host::traffic() {
  return self_->live.traffic();
}

const placement& host::placement() const {
  return self_->live.model().placement();
}

std::optional<slot_routes> host::slots() const {
  const slot_plan* plan = self_->live.model().slot_routing();
  return plan != nullptr ? std::optional(plan->routes()) : std::nullopt;
}

std::vector<std::uint32_t> host::sources_of(projection_id id, std::uint32_t member) const {
  std::vector<std::uint32_t> sources;
  std::ranges::transform(connections_of(self_->live.model(), id, member),
                         std::back_inserter(sources), &connection::source);
  return sources;
}

std::vector<float> host::weights_of(projection_id id, std::uint32_t member) {
  const partitioned_model& model = self_->live.model();
  const std::vector<connection> row = connections_of(model, id, member);
  std::vector<float> weights;
  weights.reserve(row.size());
  for (const connection& one : row) {
    weights.push_back(model.wiring(id).weight(member, one));
  }
  if (!row.empty() && !model.schema().at(id).shares_with) {
    field_address own = ganglion::weights_of(model.schema(), id);
    own.members = {member, member + 1};
    for (const field_piece& piece : self_->asked().ask(query::gather{own}).pieces) {
      std::ranges::copy(piece.bytes, std::as_writable_bytes(std::span(weights)).begin());
    }
  }
  return weights;
}

actor_counts host::actors() const {
  return self_->live.actors();
}

}  // namespace ganglion
