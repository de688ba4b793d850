#include <ganglion/simulation.hpp>

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>

#include "network/synapse_drawer.hpp"
#include "population/fields.hpp"
#include "simulation/simulation_parts.hpp"
#include "simulation/snapshots.hpp"

namespace ganglion {

namespace {

std::uint64_t hash_shared_weights(const model_context& model) {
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
std::vector<connection> connections_of(const model_context& model, projection_id id,
                                       std::uint32_t member) {
  const layer& targets = model.net().at(model.net().at(id).target);
  std::vector<connection> row;
  if (member < targets.size && !targets.removed.contains(member)) {
    model.wiring(id).connections_of(member, row);
  }
  return row;
}

field_values gather_weights(deployment& net, projection_id id) {
  const schema& types = net.model().schema();
  return assemble(net.ask(query::gather{weights_of(types, id)}).pieces, element_of<float>(),
                  types.net().at(types.net().at(id).target).size);
}

}  // namespace

simulation::simulation(network net, const machine& hardware, const registry& types,
                       std::uint64_t seed, run_options options)
    : parts_(std::make_unique<simulation_parts>(std::move(net), hardware, types, seed,
                                                std::move(options))) {
  parts_->net.refresh_latches();
}

simulation::~simulation() = default;

std::uint64_t simulation::advance(const plan& step, std::uint64_t steps) {
  return parts_->loop.repeat(step, steps);
}

std::uint64_t simulation::steps() const {
  return parts_->net.position().steps;
}

void simulation::set_bound(std::uint32_t bound) {
  parts_->net.position().bound = bound;
}

field_values simulation::read(layer_id layer, std::string_view field) {
  return parts_->net.gather(layer, field);
}

void simulation::write(layer_id layer, std::string_view field, field_values values) {
  parts_->net.assign(layer, field, std::move(values));
}

std::optional<element_type> simulation::flat_element(layer_id layer, std::string_view field) const {
  const auto found = parts_->net.find_flat(layer, field);
  return found ? std::optional(found->element) : std::nullopt;
}

void simulation::read_flat(layer_id layer, std::string_view field, std::span<std::byte> values) {
  parts_->net.copy(layer, field, values, {});
}

void simulation::write_flat(layer_id layer, std::string_view field,
                            std::span<const std::byte> values) {
  parts_->net.copy(layer, field, {}, values);
}

std::vector<std::uint32_t> simulation::sources_of(projection_id id, std::uint32_t member) const {
  std::vector<std::uint32_t> sources;
  std::ranges::transform(connections_of(parts_->net.model(), id, member),
                         std::back_inserter(sources), &connection::source);
  return sources;
}

bool simulation::is_connected(unit_ref source, unit_ref target) const {
  for (const unit_ref end : {source, target}) {
    if (index_of(end.layer) >= net().layers().size() || end.member >= net().at(end.layer).size) {
      throw input_error(
          fmt::format("there is no unit {} in layer {}", end.member, index_of(end.layer)));
    }
  }
  const model_context& model = parts_->net.model();
  for (const auto& projections : model.schema().at(target.layer).projections_by_input) {
    for (const projection_id id : projections) {
      const auto* output = std::get_if<channel::output>(&net().at(net().at(id).source));
      if (output != nullptr && output->layer == source.layer &&
          std::ranges::count(sources_of(id, target.member), source.member) > 0) {
        return true;
      }
    }
  }
  return false;
}

std::vector<float> simulation::weights_of(projection_id id, std::uint32_t member) {
  const model_context& model = parts_->net.model();
  const std::vector<connection> row = connections_of(model, id, member);
  std::vector<float> weights;
  weights.reserve(row.size());
  for (const connection& one : row) {
    weights.push_back(model.wiring(id).weight(member, one));
  }
  if (!row.empty() && !model.schema().at(id).shares_with) {
    field_address own = ganglion::weights_of(model.schema(), id);
    own.members = {member, member + 1};
    for (const field_piece& piece : parts_->net.ask(query::gather{own}).pieces) {
      std::ranges::copy(piece.bytes, std::as_writable_bytes(std::span(weights)).begin());
    }
  }
  return weights;
}

connection_list simulation::list_connections(projection_id id) {
  const model_context& model = parts_->net.model();
  const bool is_shared = model.schema().at(id).shares_with.has_value();
  connection_list all;
  std::vector<drawn_synapse> synapses;
  std::optional<synapse_drawer> drawer;
  if (model.schema().is_spiking()) {
    drawer.emplace(model.wired(), id);
  }
  for (const std::uint32_t member : net().at(net().at(id).target).members()) {
    for (const connection& one : connections_of(model, id, member)) {
      all.sources.push_back(one.source);
      all.targets.push_back(member);
      if (is_shared) {
        all.weights.push_back(model.wiring(id).weight(member, one));
      }
    }
    if (drawer) {
      drawer->list(member, true, synapses);
      std::ranges::transform(synapses, std::back_inserter(all.delays), &drawn_synapse::delay);
    }
  }
  if (!is_shared) {
    const field_values rows = gather_weights(parts_->net, id);
    all.weights.assign(rows.as<float>().begin(), rows.as<float>().end());
  }
  return all;
}

void simulation::write_weights(projection_id id, std::span<const float> weights) {
  deployment& nodes = parts_->net;
  const schema& types = nodes.model().schema();
  if (types.at(id).shares_with) {
    types.refuse(net().at(id).target,
                 "these weights are shared, and cannot change; give them as a list of their own");
  }
  field_values rows = gather_weights(nodes, id);
  if (rows.row_starts.back() != weights.size()) {
    throw input_error(fmt::format("{} for {}", counted(weights.size(), "weight"),
                                  counted(rows.row_starts.back(), "connection")));
  }
  std::ranges::copy(std::as_bytes(weights), rows.bytes.begin());
  nodes.come_to_rest();
  nodes.ask(query::assign{ganglion::weights_of(types, id),
                          std::make_shared<const field_values>(std::move(rows))});
}

spike_counts simulation::count_spikes() {
  deployment& net = parts_->net;
  net.count_spike_events();
  spike_counts counts{std::vector<std::uint64_t>(net.model().schema().layer_count()),
                      net.position().synaptic_events, net.position().late_spikes};
  for (std::size_t layer = 0; net.model().schema().is_spiking() && layer < counts.by_layer.size();
       ++layer) {
    const field_values rows = read(id_at<layer_id>(layer), ":spikes");
    for (const std::uint32_t member : net.model().net().layers()[layer].members()) {
      std::uint64_t own = 0;
      std::span<const std::byte> row = row_of(rows, member);
      take_front(row, std::span(&own, 1));
      counts.by_layer[layer] += own;
    }
  }
  return counts;
}

field_values simulation::read_controllers(std::string_view variable) {
  const partitioned_model& model = parts_->net.model();
  const auto& declared = model.controllers().type().variables;
  const auto found = std::ranges::find(declared, variable, &controller_definition::variable::name);
  if (found == declared.end()) {
    throw input_error(fmt::format("the controller type {} has no variable {}",
                                  excerpt(model.controllers().description().type),
                                  excerpt(variable)));
  }
  std::vector<field_piece> pieces;
  for (const auto& [node, saved] :
       parts_->net.nodes().carry_out(host_command::save_nodes{}).nodes) {
    const auto row = static_cast<std::uint32_t>(index_of(node) - model.nodes().pe_count());
    pieces.push_back({{row}, {found->element.size}, saved->variables[found - declared.begin()]});
  }
  return assemble(pieces, found->element, model.nodes().node_count() - model.nodes().pe_count());
}

std::uint64_t simulation::digest() {
  return parts_->net.ask(query::hash{hash_scope::units_and_sites}).hash +
         hash_shared_weights(parts_->net.model());
}

traffic simulation::traffic() {
  return parts_->net.traffic();
}

void simulation::edit(const std::vector<edit::any>& edits) {
  parts_->loop.apply(edits);
}

const network& simulation::net() const {
  return parts_->net.model().net();
}

const placement& simulation::placement() const {
  return parts_->net.model().placement();
}

snapshot simulation_parts::save(const std::optional<std::filesystem::path>& spool) {
  snapshot saved = save_state(net, spool);
  saved.edits = editor.log();
  saved.lead_max = ledger.leads().lead_max();
  return saved;
}

snapshot simulation::save() {
  return parts_->save(std::nullopt);
}

void simulation::restore(const snapshot& saved) {
  parts_->net.leave_simulated_time();
  parts_->editor.rewind_to(saved.edits);
  restore_state(parts_->net, saved);
  parts_->ledger.leads() = {};
  parts_->ledger.leads().note(saved.lead_max);
}

void simulation::close_observers() {
  parts_->observers.close();
}

}  // namespace ganglion
