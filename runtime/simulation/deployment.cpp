#include "simulation/deployment.hpp"

#include "population/fields.hpp"
#include "simulation/chunked_transfer.hpp"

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
      model_(first_revision(std::move(net), hardware_, types, seed), hardware_.nodes,
             hardware_.grain, hardware_.costs.has_value(), options_),
      workers_(hardware_.workers.empty()
                   ? nullptr
                   : std::make_unique<worker_pool>(hardware_, types, options_)),
      nodes_(model_, options_, workers_.get()) {
  nodes_.carry_out(host_command::build{});
  if (workers_) {
    chunked_transfer(model_, nodes_).send_withheld_weights();
  }
}

void deployment::record(host_command::record wanted) {
  if (std::exchange(recording_, wanted) != wanted) {
    nodes_.carry_out(wanted);
  }
}

revision deployment::prepare(std::span<const edit::any> edits, bool is_restart) const {
  revision next = next_revision(is_restart ? model_.first() : model_.present(), edits, hardware_,
                                model_.slot_routing());
  next.is_restart = is_restart;
  return next;
}

void deployment::adopt(revision next, std::span<const edit::any> edits) {
  ask(query::waits{});  // Once all have answered, none is still reading the model.
  if (workers_) {
    workers_->send_edits(
        {{edits.begin(), edits.end()}, next.is_restart, plan_of(next, &model_.present())});
  }
  model_.adopt(std::move(next));
  nodes_.carry_out(host_command::release{});
  nodes_.carry_out(host_command::build{});
  if (position_.lanes > 1) {
    ask(query::set_lanes{position_.lanes});
  }
  resume();
  latches_are_stale_ = true;
}

query_answer deployment::ask(query::any question) {
  return nodes_.carry_out(host_command::ask{std::move(question)}).units;
}

void deployment::refresh_latches() {
  if (std::exchange(latches_are_stale_, false)) {
    nodes_.carry_out(
        host_command::run{std::make_shared<const program>(compile_refresh(model_.schema()))});
  }
}

reply deployment::inspect(program script) {
  refresh_latches();
  return nodes_.carry_out(host_command::run{std::make_shared<const program>(std::move(script))});
}

void deployment::resume() {
  nodes_.carry_out(host_command::resume{position_.ticks, position_.feeds});
}

void deployment::set_lanes(std::size_t lanes) {
  if (lanes < 1 || lanes > model_.net().lanes_max()) {
    throw input_error(fmt::format("a batch of {} was asked for, but the network reserves 1 to {}",
                                  lanes, model_.net().lanes_max()));
  }
  if (lanes == position_.lanes) {
    return;
  }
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

field_values deployment::gather(layer_id layer, std::string_view field) {
  const schema& net = model_.schema();
  named_field found;
  if (const auto site = find_site(net, layer, field)) {
    inspect(compile_reading(layer, *site, net));
    found = {"", {layer, field_address::kind::site_values, *site}, element_of<float>()};
  } else {
    found = find_field(net, layer, field);
  }
  const ganglion::layer& units = net.net().at(layer);
  field_values values =
      workers_ && found.address.what == field_address::kind::connections
          ? chunked_transfer(model_, nodes_).gather(found.address)
          : assemble(ask(query::gather{found.address}).pieces, found.element, units.size);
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
  if (workers_ && found.address.what == field_address::kind::connections) {
    return chunked_transfer(model_, nodes_).assign(found.address, values);
  }
  ask(query::assign{found.address, std::make_shared<const field_values>(std::move(values))});
  latches_are_stale_ |= found.address.what != field_address::kind::connections;
}

void deployment::report_divergence(const divergence& found, std::string_view when) const {
  throw run_error(fmt::format(
      "the net diverged: {}, {} in layer {} was no longer finite; try a lower rate or smaller "
      "weights, or scale the data",
      when, found.what, excerpt(model_.net().at(found.layer).name)));
}

traffic deployment::traffic() {
  reply tally = nodes_.carry_out(host_command::tally{});
  std::ranges::sort(tally.links, {},
                    [](const link_traffic& used) { return std::pair(used.from, used.to); });
  ganglion::traffic total{.packets = tally.packets,
                          .links = std::move(tally.links),
                          .addressed = tally.addressed,
                          .delivered = tally.delivered,
                          .cost = meter_.total()};
  for (const link_traffic& used : total.links) {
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
          .processes = hardware_.process_count()};
}

}  // namespace ganglion
