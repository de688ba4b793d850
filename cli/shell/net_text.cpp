#include "shell/net_text.hpp"

#include <fmt/format.h>

#include <ganglion/detail/overloaded.hpp>
#include <ganglion/detail/unit_choice.hpp>
#include <ganglion/detail/wording.hpp>

#include "output/net_parts.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::size_t connections_shown_max = 64;
constexpr std::size_t connections_in_a_line = 4;
constexpr std::size_t connection_width = 19;

std::string summarise_values(const std::vector<float>& values, const layer& units) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  double sum = 0;
  for (const std::uint32_t member : units.members()) {
    least = std::min<double>(least, values[member]);
    most = std::max<double>(most, values[member]);
    sum += values[member];
  }
  return least == most ? fmt::format("all {:.6g}", least)
                       : fmt::format("{:.6g} to {:.6g}, mean {:.6g}", least, most,
                                     sum / static_cast<double>(units.unit_count()));
}

}  // namespace

unit_instance net_text::type_of(layer_id id) const {
  const layer& units = net_->net().at(id);
  parameters keys(units.parameters);
  return {*types_, units.unit_type, keys, units.sites};
}

std::vector<float> net_text::values_of(layer_id id, const std::string& field,
                                       std::size_t lane) const {
  const field_values rows = net_->read(id, field);
  const auto all = rows.as<float>();
  std::vector<float> values;
  for (std::size_t member = 0; member + 1 < rows.row_starts.size(); ++member) {
    const std::size_t length = rows.row_starts[member + 1] - rows.row_starts[member];
    values.push_back(length > 0 ? all[rows.row_starts[member] + std::min(lane, length - 1)] : NAN);
  }
  return values;
}

std::string net_text::name_of(channel_id id) const {
  const network& net = net_->net();
  return std::visit(
      overloaded{[&](const channel::output& output) {
                   return net.at(output.layer).name + "." + output.field;
                 },
                 [](const channel::feed& feed) { return "the feed " + excerpt(feed.name); },
                 [&](const channel::reduction& made) {
                   return fmt::format("the {} of {}", made.type, name_of(made.source));
                 },
                 [](channel::constant constant) {
                   return fmt::format("the constant {}", constant.value);
                 }},
      net.at(id));
}

void net_text::show_net() const {
  std::vector<std::vector<std::string>> rows{{"layer", "type", "units", "reads"}};
  for (const layer& each : net_->net().layers()) {
    std::string sources;
    for (const projection& way : net_->net().projections()) {
      if (index_of(way.target) + 1 == rows.size()) {
        sources += (sources.empty() ? "" : ", ") + name_of(way.source);
      }
    }
    rows.push_back({each.name, each.unit_type, with_commas(each.unit_count()), sources});
  }
  print_columns(rows);
}

void net_text::show_layer(layer_id id) const {
  const layer& units = net_->net().at(id);
  const unit_instance type = type_of(id);
  std::vector<fact> facts{
      {"layer " + units.name, counted(units.unit_count(), units.unit_type + " unit")}};
  for (const auto& field : type.definition().fields) {
    if (field->element == element_of<float>() && units.unit_count() > 0) {
      facts.push_back({"  " + field->name, summarise_values(values_of(id, field->name), units)});
    }
  }
  for (const projection& way : net_->net().projections()) {
    if (way.target == id) {
      facts.push_back({"  input " + way.input, fmt::format("from {}, {}", name_of(way.source),
                                                           name_of_pattern(way.pattern))});
    }
  }
  print(facts);
}

std::string net_text::describe_field(unit_ref unit, const field_definition& field) const {
  if (field.element != element_of<float>()) {
    return "a record of " + byte_size(static_cast<double>(field.element.size));
  }
  return fmt::format("{}", values_of(unit.layer, field.name)[unit.member]);
}

void net_text::show_connections(projection_id id, std::uint32_t member) const {
  const std::vector<std::uint32_t> sources = net_->sources_of(id, member);
  const std::vector<float> weights = net_->weights_of(id, member);
  if (sources.empty()) {
    return;
  }
  const auto* from = std::get_if<channel::output>(&net_->net().at(net_->net().at(id).source));
  std::string text = fmt::format("    from {}, {}", name_of(net_->net().at(id).source),
                                 counted(sources.size(), "weight"));
  for (std::size_t index = 0; index < std::min(sources.size(), connections_shown_max); ++index) {
    const std::string cell = fmt::format(
        "{:>8} {:.6g}",
        fmt::format("[{}]", from != nullptr ? label_of(net_->net().at(from->layer), sources[index])
                                            : std::to_string(sources[index])),
        weights[index]);
    const std::size_t column = index % connections_in_a_line;
    text += column == 0 ? "\n" : "";
    text.resize(std::max(text.size(), text.rfind('\n') + 5 + column * connection_width), ' ');
    text += cell;
  }
  print(text + (sources.size() > connections_shown_max ? "\n        and more\n" : "\n"));
}

void net_text::show_unit(unit_ref unit) const {
  const layer& units = net_->net().at(unit.layer);
  const unit_instance type = type_of(unit.layer);
  const auto record = [&](const char* name) {
    const field_values rows = net_->read(unit.layer, name);
    return rows.as<std::uint64_t>()[rows.row_starts[unit.member]];
  };
  std::vector<fact> facts{
      {fmt::format("{}[{}]", units.name, label_of(units, unit.member)),
       fmt::format("a {} unit on PE {}, after {}{}", units.unit_type,
                   index_of(net_->placement().owner(index_of(unit.layer), unit.member)),
                   counted(record(":fired"), "update"),
                   record(":clamped") != 0 ? ", clamped" : "")}};
  for (const auto& field : type.definition().fields) {
    facts.push_back({"  " + field->name, describe_field(unit, *field)});
  }
  print(facts);
  for (const auto& input : type.definition().inputs) {
    if (!input->is_site() && !input->takes_spikes) {
      continue;
    }
    print({{"  site " + input->name,
            input->takes_spikes ? "synapses"
                                : fmt::format("{} = {}", input->site_type,
                                              values_of(unit.layer, input->name)[unit.member])}});
    for (std::size_t index = 0; index < net_->net().projections().size(); ++index) {
      if (const projection& way = net_->net().projections()[index];
          way.target == unit.layer && way.input == input->name) {
        show_connections(id_at<projection_id>(index), unit.member);
      }
    }
  }
}

}  // namespace ganglion::frontend
