#include "simulation/deployment.hpp"

#include "partition/capacity.hpp"
#include "population/fields.hpp"
#include "timekeeping/machine_hash.hpp"

namespace ganglion {

namespace {

run_options require_valid(run_options options) {
  if (options.threads < 1 || options.threads > threads_max) {
    throw input_error(fmt::format("a run takes 1 to {} threads", threads_max));
  }
  return options;
}

}  // namespace

deployment::deployment(network net, machine hardware, const registry& types, std::uint64_t seed,
                       run_options options)
    : hardware_(std::move(hardware)),
      options_(require_valid(std::move(options))),
      meter_(hardware_, seed),
      model_(first_revision(std::move(net), hardware_, types, seed), hardware_.nodes,
             hardware_.controller, hardware_.grain, hardware_.costs.has_value(), options_),
      workers_(hardware_.workers.empty()
                   ? nullptr
                   : std::make_unique<worker_pool>(hardware_, types, options_)),
      nodes_(model_, options_, workers_.get()) {
  build();
  if (workers_) {
    chunked_transfer(model_, nodes_).send_withheld_weights();
  }
}

void deployment::build() {
  delays_ = nodes_.carry_out(host_command::build{}).units.delays;
  spikes_are_stale_ = model_.schema().is_spiking();
}

void deployment::count_spike_events() {
  if (model_.schema().is_spiking()) {
    const query_answer counts = ask(query::event_counts{});
    position_.synaptic_events += counts.synaptic_events;
    position_.late_spikes += counts.late_spikes;
  }
}

// A PE finds any of its synapses only by going through them all.
chunked_transfer deployment::chunks() {
  return {model_, nodes_, hardware_.process_count()};
}

bool deployment::is_sent_in_chunks(const field_address& field) const {
  return workers_ && field.what == field_address::kind::connections &&
         !model_.schema().is_spiking();
}

void deployment::record(host_command::record wanted) {
  if (std::exchange(recording_, wanted) != wanted) {
    nodes_.carry_out(wanted);
  }
}

revision deployment::prepare(std::span<const edit::any> edits, bool is_restart) const {
  if (model_.schema().is_spiking() && clock_ && clock_->is_under_way() &&
      !clock_->keeps_pes_in_step()) {
    throw input_error(
        "a spiking net takes no edit while its PEs may be at different steps; give it bound 0, or "
        "edit it between runs");
  }
  revision next = next_revision(is_restart ? model_.first() : model_.present(), edits, hardware_,
                                model_.slot_routing());
  next.is_restart = is_restart;
  return next;
}

void deployment::adopt(revision next, std::span<const edit::any> edits) {
  count_spike_events();
  ask(query::waits{});  // Once all have answered, none is still reading the model.
  if (workers_) {
    workers_->send_edits(
        {{edits.begin(), edits.end()}, next.is_restart, plan_of(next, &model_.present())});
  }
  const bool moves_units = next.places != model_.present().places;
  model_.adopt(std::move(next));
  feeds_.forget();
  if (clock_ && !clock_->follow_edits(moves_units) && clock_->is_under_way()) {
    position_.ticks = clock_->end();
  }
  nodes_.carry_out(host_command::release{});
  build();
  if (position_.lanes > 1) {
    ask(query::set_lanes{position_.lanes});
  }
  resume();
  latches_are_stale_ = true;
}

query_answer deployment::ask(query::any question) {
  return nodes_.carry_out(host_command::ask{std::move(question)}).units;
}

void deployment::change(query::any question) {
  come_to_rest();
  spikes_are_stale_ |=
      model_.schema().is_spiking() && std::holds_alternative<query::reset>(question);
  ask(std::move(question));
  latches_are_stale_ = true;
}

void deployment::post_outputs_again() {
  nodes_.carry_out(
      host_command::run{std::make_shared<const program>(compile_refresh(model_.schema()))});
}

void deployment::refresh_latches() {
  if (std::exchange(latches_are_stale_, false)) {
    post_outputs_again();
  }
  if (std::exchange(spikes_are_stale_, false)) {
    leave_simulated_time();
    resume();
    nodes_.carry_out(host_command::repost_spikes{});
  }
}

reply deployment::inspect(program script) {
  refresh_latches();
  const host_command::run command{std::make_shared<const program>(std::move(script))};
  // Where controllers may drop outputs, the units will never see more than they have heard.
  const controller_plan& controllers = model_.controllers();
  if (!clock_ || !clock_->is_under_way() ||
      (controllers.changes_results() && controllers.sees_outputs())) {
    return nodes_.carry_out(command);
  }
  // The units must go on from what they have heard, and not from what the host sees.
  timekeeper::saved_latches heard = clock_->save_latches();
  post_outputs_again();
  reply result = nodes_.carry_out(command);
  clock_->load_latches(std::move(heard));
  return result;
}

timekeeper& deployment::clock(const timing& pace) {
  require_fit_for_simulated_clock(hardware_, pace);
  if (!clock_) {
    clock_ = std::make_unique<timekeeper>(model_, hardware_, meter_.model(), nodes_, feeds_);
  }
  return *clock_;
}

void deployment::come_to_rest() {
  if (clock_ && clock_->is_under_way()) {
    nodes_.require_idle();
    clock_->come_to_rest();
  }
}

void deployment::leave_simulated_time() {
  if (clock_ && clock_->is_under_way()) {
    come_to_rest();
    position_.ticks = clock_->end();
    resume();
  }
}

std::optional<snapshot::simulated_clock> deployment::save_clock() {
  if (!clock_) {
    return std::nullopt;
  }
  refresh_latches();
  return clock_->save();
}

void deployment::restore_clock(const std::optional<snapshot::simulated_clock>& saved) {
  nodes_.carry_out(host_command::resume{position_.ticks, position_.feeds, true, delays_});
  if (saved && !workers_ && saved->machine_hash == hash_machine(model_, hardware_)) {
    refresh_latches();
    clock({}).restore(*saved);
  } else if (saved && saved->is_under_way) {
    throw input_error(
        "it was saved under the simulated clock, with packets on their way, so it goes on only in "
        "one process and with the same topology, costs and placement in [machine]");
  }
}

void deployment::resume() {
  nodes_.carry_out(host_command::resume{position_.ticks, position_.feeds, false, delays_});
}

void deployment::set_lanes(std::size_t lanes) {
  if (lanes < 1 || lanes > model_.net().lanes_max()) {
    throw input_error(fmt::format("a batch of {} was asked for, but the network reserves 1 to {}",
                                  lanes, model_.net().lanes_max()));
  }
  if (lanes == position_.lanes) {
    return;
  }
  leave_simulated_time();
  ask(query::set_lanes{lanes});
  position_.lanes = lanes;
  // The latches of outputs follow by themselves, since their new lanes too copy the first.
  latches_are_stale_ |= std::ranges::any_of(model_.net().channels(), [](const channel::any& each) {
    return std::holds_alternative<channel::reduction>(each);
  });
  for (auto& [channel, last] : position_.feeds) {
    if (model_.schema().at(channel).per_lane) {
      last.values = {};
    }
  }
}

field_values deployment::gather(layer_id layer, std::string_view field,
                                std::vector<field_piece> held) {
  const schema& net = model_.schema();
  named_field found;
  if (const auto site = find_site(net, layer, field)) {
    inspect(compile_reading(layer, *site, net));
    found = {"", {layer, field_address::kind::site_values, *site}, element_of<float>()};
  } else {
    found = find_field(net, layer, field);
  }
  const ganglion::layer& units = net.net().at(layer);
  field_values values;
  if (is_sent_in_chunks(found.address)) {
    values = chunks().gather(found.address);
  } else {
    std::vector<field_piece> pieces = ask(query::gather{found.address}).pieces;
    move_append(pieces, held);
    values = assemble(pieces, found.element, units.size);
  }
  values.origin = excerpt(fmt::format("{}.{}", units.name, field));
  return values;
}

void deployment::assign(layer_id layer, std::string_view field, field_values values) {
  const schema& net = model_.schema();
  const named_field found = find_field(net, layer, field);
  if (values.element != found.element || values.row_starts.size() != net.net().at(layer).size + 1 ||
      !std::ranges::is_sorted(values.row_starts) ||
      values.row_starts.back() * values.element.size != values.bytes.size()) {
    net.refuse(layer, fmt::format("'{}' takes a row of its own type for each unit", field));
  }
  come_to_rest();
  if (is_sent_in_chunks(found.address)) {
    return chunks().assign(found.address, values);
  }
  ask(query::assign{found.address, std::make_shared<const field_values>(std::move(values))});
  latches_are_stale_ |= found.address.what != field_address::kind::connections;
  spikes_are_stale_ |= found.address.what == field_address::kind::spikes;
}

std::shared_ptr<const filed_field> deployment::try_to_file(const named_field& field,
                                                           const std::filesystem::path& folder) {
  if (!workers_ || field.address.what != field_address::kind::connections ||
      !chunks().is_large(field.address)) {
    return nullptr;
  }
  auto filed = std::make_shared<filed_field>(field.element, folder);
  chunks().gather(field.address, *filed);
  return filed;
}

bool deployment::try_to_assign(const named_field& field, const filed_field& values) {
  if (field.address.what != field_address::kind::connections ||
      values.element().size != field.element.size ||
      values.row_starts().size() != model_.net().at(field.address.layer).size + 1) {
    return false;
  }
  come_to_rest();
  chunks().assign(field.address, filed_field(field.element, values.row_starts(), values.values()));
  return true;
}

std::optional<named_field> deployment::find_flat(layer_id layer, std::string_view field) const {
  if (workers_ || position_.lanes > 1 || !model_.net().at(layer).removed.empty() ||
      find_site(model_.schema(), layer, field)) {
    return std::nullopt;
  }
  named_field found = find_field(model_.schema(), layer, field);
  return found.address.what == field_address::kind::column ? std::optional(std::move(found))
                                                           : std::nullopt;
}

void deployment::copy(layer_id layer, std::string_view field, std::span<std::byte> target,
                      std::span<const std::byte> source) {
  const std::optional<named_field> found = find_flat(layer, field);
  if (!found ||
      target.size() + source.size() != model_.net().at(layer).size * found->element.size) {
    model_.schema().refuse(
        layer, fmt::format("'{}' does not have these values, one for each unit", field));
  }
  if (!source.empty()) {
    come_to_rest();
    latches_are_stale_ = true;
  }
  ask(query::copy(found->address, target.data(), source.data()));
}

void deployment::fill(layer_id layer, std::string_view field,
                      std::span<const std::uint32_t> members, const field_values& values) {
  const ganglion::layer& units = model_.net().at(layer);
  const named_field found = find_field(model_.schema(), layer, field);
  if (values.element != found.element) {
    model_.schema().refuse(layer, fmt::format("'{}' holds values of another type", field));
  }
  auto by_member = std::make_shared<query::fill::values_by_member>();
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (members[index] >= units.size || units.removed.contains(members[index])) {
      model_.schema().refuse(layer, fmt::format("it has no member {}", members[index]));
    }
    const auto value =
        std::span(values.bytes).subspan(index * found.element.size, found.element.size);
    (*by_member)[members[index]].assign(value.begin(), value.end());
  }
  come_to_rest();
  ask(query::fill{found.address, std::move(by_member)});
  latches_are_stale_ |= found.address.what == field_address::kind::column;
}

void deployment::report_divergence(const divergence& found, std::string_view when) const {
  throw run_error(fmt::format(
      "the net diverged: {}, {} in layer {} was no longer finite; try a lower rate or smaller "
      "weights, or scale the data",
      when, found.what, excerpt(model_.net().at(found.layer).name)));
}

traffic deployment::traffic() {
  reply tally = nodes_.carry_out(host_command::tally{});
  if (clock_) {
    clock_->add_traffic_to(tally);
  }
  const auto ends = [](const link_traffic& used) { return std::pair(used.from, used.to); };
  std::ranges::sort(tally.links, {}, ends);
  ganglion::traffic total{.packets = tally.packets,
                          .addressed = tally.addressed,
                          .delivered = tally.delivered,
                          .cost = meter_.total()};
  for (const link_traffic& used : tally.links) {
    if (total.links.empty() || ends(total.links.back()) != ends(used)) {
      total.links.push_back({used.from, used.to});
    }
    total.links.back().packets += used.packets;
    total.links.back().bytes += used.bytes;
    total.hops += used.packets;
    total.bytes += used.bytes;
  }
  return total;
}

actor_counts deployment::actors() const {
  const topology& nodes = model_.nodes();
  return {.units = model_.schema().unit_count(),
          .sites = model_.schema().site_count(),
          .pes = nodes.pe_count(),
          .controllers = nodes.node_count() - nodes.pe_count(),
          .spawned = nodes_.spawned(),
          .processes = hardware_.process_count(),
          .most_units = std::ranges::max(count_units_by_pe(model_.placement())),
          .working_pes = nodes.working_pes().size()};
}

}  // namespace ganglion
