#include "host/live_net.hpp"

#include "host/fields.hpp"
#include "host/instalments.hpp"

namespace ganglion {

namespace {

/// One entry for each link and direction, in order.
std::vector<link_traffic> merged_by_link(std::vector<link_traffic> links) {
  const auto ends = [](const link_traffic& used) { return std::pair(used.from, used.to); };
  std::ranges::sort(links, {}, ends);
  std::vector<link_traffic> merged;
  for (const link_traffic& used : links) {
    if (merged.empty() || ends(merged.back()) != ends(used)) {
      merged.push_back({used.from, used.to});
    }
    merged.back().packets += used.packets;
    merged.back().bytes += used.bytes;
  }
  return merged;
}

}  // namespace

live_net::live_net(network net, machine hardware, const registry& types, std::uint64_t seed,
                   run_options options)
    : hardware_(std::move(hardware)), options_(std::move(options)) {
  if (options_.threads < 1 || options_.threads > threads_max) {
    throw input_error(fmt::format("a run takes 1 to {} threads", threads_max));
  }
  plans_ = std::make_unique<const blueprint>(std::move(net), hardware_, types, seed, options_);
  if (!hardware_.workers.empty()) {
    workers_ = std::make_unique<crew>(hardware_, types, options_);
  }
  spawn();
}

void live_net::spawn() {
  nodes_ = std::make_unique<conductor>(*plans_, options_, workers_.get());
  nodes_->carry_out(order::build{});
  if (workers_) {
    instalments(*plans_, *nodes_).send_withheld_weights();
  }
  latches_are_stale_ = true;
  record(std::exchange(recording_, {}));
}

void live_net::record(order::record wanted) {
  if (std::exchange(recording_, wanted) != wanted) {
    nodes_->carry_out(wanted);
  }
}

std::unique_ptr<const blueprint> live_net::draw_up(network net, std::size_t first_newborn) const {
  return std::make_unique<const blueprint>(std::move(net), hardware_, plans_->types(),
                                           plans_->seed(), options_, first_newborn, plans_.get());
}

std::unique_ptr<const blueprint> live_net::rebuild(std::unique_ptr<const blueprint> plans) {
  earlier_traffic_.merge(nodes_->carry_out(order::tally{}));
  earlier_traffic_.links = merged_by_link(std::move(earlier_traffic_.links));
  spawned_earlier_ += nodes_->spawned();
  nodes_.reset();
  std::swap(plans_, plans);
  position_.lanes = 1;
  spawn();
  return plans;
}

report live_net::ask(query::any question) {
  return nodes_->carry_out(order::ask{std::move(question)});
}

void live_net::refresh_latches() {
  if (std::exchange(latches_are_stale_, false)) {
    nodes_->carry_out(
        order::run{std::make_shared<const program>(compile_refresh(plans_->schema()))});
  }
}

report live_net::inspect(program script) {
  refresh_latches();
  return nodes_->carry_out(order::run{std::make_shared<const program>(std::move(script))});
}

void live_net::resume() {
  nodes_->carry_out(order::resume{position_.ticks, position_.feeds});
}

void live_net::set_lanes(std::size_t lanes) {
  if (lanes < 1 || lanes > plans_->net().lanes_max()) {
    throw input_error(fmt::format("a batch of {} was asked for, but the network reserves 1 to {}",
                                  lanes, plans_->net().lanes_max()));
  }
  if (lanes == position_.lanes) {
    return;
  }
  ask(query::set_lanes{lanes});
  position_.lanes = lanes;
  // The latches of outputs follow by themselves, since their new lanes too copy the first.
  latches_are_stale_ |= std::ranges::any_of(plans_->net().channels(), [](const channel::any& each) {
    return std::holds_alternative<channel::reduction>(each);
  });
  for (auto& [channel, last] : position_.feeds) {
    if (plans_->schema().at(channel).per_lane) {
      last.values = {};
    }
  }
}

field_values live_net::gather(layer_id layer, std::string_view field) {
  const schema& net = plans_->schema();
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
          ? instalments(*plans_, *nodes_).gather(found.address)
          : assemble(ask(query::gather{found.address}).pieces, found.element, units.size);
  values.origin = excerpt(fmt::format("{}.{}", units.name, field));
  return values;
}

void live_net::assign(layer_id layer, std::string_view field, field_values values) {
  const schema& net = plans_->schema();
  const named_field found = find_field(net, layer, field);
  if (values.element != found.element || values.row_starts.size() != net.net().at(layer).size + 1 ||
      !std::ranges::is_sorted(values.row_starts) ||
      values.row_starts.back() * values.element.size != values.bytes.size()) {
    net.refuse(layer, fmt::format("'{}' takes a row of its own type for each unit", field));
  }
  if (workers_ && found.address.what == field_address::kind::connections) {
    return instalments(*plans_, *nodes_).assign(found.address, values);
  }
  ask(query::assign{found.address, std::make_shared<const field_values>(std::move(values))});
  latches_are_stale_ |= found.address.what != field_address::kind::connections;
}

void live_net::report_divergence(const divergence& found, std::string_view when) const {
  throw run_error(fmt::format(
      "the net diverged: {}, {} in layer {} was no longer finite; try a lower rate or smaller "
      "weights, or scale the data",
      when, found.what, excerpt(plans_->net().at(found.layer).name)));
}

traffic live_net::traffic() {
  report tally = nodes_->carry_out(order::tally{});
  tally.merge(report(earlier_traffic_));
  ganglion::traffic total{.packets = tally.packets,
                          .links = merged_by_link(std::move(tally.links)),
                          .addressed = tally.addressed,
                          .delivered = tally.delivered,
                          .cost = meter_.total()};
  for (const link_traffic& used : total.links) {
    total.hops += used.packets;
    total.bytes += used.bytes;
  }
  return total;
}

actor_counts live_net::actors() const {
  const topology& nodes = plans_->nodes();
  return {.units = plans_->schema().unit_count(),
          .sites = plans_->schema().site_count(),
          .pes = nodes.pe_count(),
          .controllers = nodes.node_count() - nodes.pe_count(),
          .spawned = spawned_earlier_ + nodes_->spawned(),
          .processes = hardware_.process_count()};
}

}  // namespace ganglion
