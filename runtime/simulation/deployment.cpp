#include "simulation/deployment.hpp"

#include "population/fields.hpp"
#include "simulation/chunked_transfer.hpp"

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

deployment::deployment(network net, machine hardware, const registry& types, std::uint64_t seed,
                       run_options options)
    : hardware_(std::move(hardware)), options_(std::move(options)) {
  if (options_.threads < 1 || options_.threads > threads_max) {
    throw input_error(fmt::format("a run takes 1 to {} threads", threads_max));
  }
  model_ =
      std::make_unique<const partitioned_model>(std::move(net), hardware_, types, seed, options_);
  if (!hardware_.workers.empty()) {
    workers_ = std::make_unique<worker_pool>(hardware_, types, options_);
  }
  spawn();
}

void deployment::spawn() {
  nodes_ = std::make_unique<command_channel>(*model_, options_, workers_.get());
  nodes_->carry_out(host_command::build{});
  if (workers_) {
    chunked_transfer(*model_, *nodes_).send_withheld_weights();
  }
  latches_are_stale_ = true;
  record(std::exchange(recording_, {}));
}

void deployment::record(host_command::record wanted) {
  if (std::exchange(recording_, wanted) != wanted) {
    nodes_->carry_out(wanted);
  }
}

std::unique_ptr<const partitioned_model> deployment::draw_up(network net,
                                                             std::size_t first_newborn) const {
  return std::make_unique<const partitioned_model>(std::move(net), hardware_, model_->types(),
                                                   model_->seed(), options_, first_newborn,
                                                   model_.get());
}

std::unique_ptr<const partitioned_model> deployment::rebuild(
    std::unique_ptr<const partitioned_model> model) {
  earlier_traffic_.merge(nodes_->carry_out(host_command::tally{}));
  earlier_traffic_.links = merged_by_link(std::move(earlier_traffic_.links));
  spawned_earlier_ += nodes_->spawned();
  nodes_.reset();
  std::swap(model_, model);
  position_.lanes = 1;
  spawn();
  return model;
}

reply deployment::ask(query::any question) {
  return nodes_->carry_out(host_command::ask{std::move(question)});
}

void deployment::refresh_latches() {
  if (std::exchange(latches_are_stale_, false)) {
    nodes_->carry_out(
        host_command::run{std::make_shared<const program>(compile_refresh(model_->schema()))});
  }
}

reply deployment::inspect(program script) {
  refresh_latches();
  return nodes_->carry_out(host_command::run{std::make_shared<const program>(std::move(script))});
}

void deployment::resume() {
  nodes_->carry_out(host_command::resume{position_.ticks, position_.feeds});
}

void deployment::set_lanes(std::size_t lanes) {
  if (lanes < 1 || lanes > model_->net().lanes_max()) {
    throw input_error(fmt::format("a batch of {} was asked for, but the network reserves 1 to {}",
                                  lanes, model_->net().lanes_max()));
  }
  if (lanes == position_.lanes) {
    return;
  }
  ask(query::set_lanes{lanes});
  position_.lanes = lanes;
  // The latches of outputs follow by themselves, since their new lanes too copy the first.
  latches_are_stale_ |= std::ranges::any_of(model_->net().channels(), [](const channel::any& each) {
    return std::holds_alternative<channel::reduction>(each);
  });
  for (auto& [channel, last] : position_.feeds) {
    if (model_->schema().at(channel).per_lane) {
      last.values = {};
    }
  }
}

field_values deployment::gather(layer_id layer, std::string_view field) {
  const schema& net = model_->schema();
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
          ? chunked_transfer(*model_, *nodes_).gather(found.address)
          : assemble(ask(query::gather{found.address}).pieces, found.element, units.size);
  values.origin = excerpt(fmt::format("{}.{}", units.name, field));
  return values;
}

void deployment::assign(layer_id layer, std::string_view field, field_values values) {
  const schema& net = model_->schema();
  const named_field found = find_field(net, layer, field);
  if (values.element != found.element || values.row_starts.size() != net.net().at(layer).size + 1 ||
      !std::ranges::is_sorted(values.row_starts) ||
      values.row_starts.back() * values.element.size != values.bytes.size()) {
    net.refuse(layer, fmt::format("'{}' takes a row of its own type for each unit", field));
  }
  if (workers_ && found.address.what == field_address::kind::connections) {
    return chunked_transfer(*model_, *nodes_).assign(found.address, values);
  }
  ask(query::assign{found.address, std::make_shared<const field_values>(std::move(values))});
  latches_are_stale_ |= found.address.what != field_address::kind::connections;
}

void deployment::report_divergence(const divergence& found, std::string_view when) const {
  throw run_error(fmt::format(
      "the net diverged: {}, {} in layer {} was no longer finite; try a lower rate or smaller "
      "weights, or scale the data",
      when, found.what, excerpt(model_->net().at(found.layer).name)));
}

traffic deployment::traffic() {
  reply tally = nodes_->carry_out(host_command::tally{});
  tally.merge(reply(earlier_traffic_));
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

actor_counts deployment::actors() const {
  const topology& nodes = model_->nodes();
  return {.units = model_->schema().unit_count(),
          .sites = model_->schema().site_count(),
          .pes = nodes.pe_count(),
          .controllers = nodes.node_count() - nodes.pe_count(),
          .spawned = spawned_earlier_ + nodes_->spawned(),
          .processes = hardware_.process_count()};
}

}  // namespace ganglion
