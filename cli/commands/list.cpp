#include <fmt/format.h>

#include <ganglion/controller.hpp>
#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/experiment.hpp>
#include <ganglion/site.hpp>

#include "commands/commands.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

namespace {

constexpr std::string_view where_tables_are =
    "Those of [data] and [run] come with each model, and those of [machine] with each topology";

template <class Maker>
void print_catalogue(std::string_view heading, const catalogue<Maker>& types,
                     bool of_parts = false) {
  std::vector<fact> lines;
  for (const auto& type : types.entries()) {
    if (type.is_part == of_parts) {
      lines.push_back({"  " + type.name, type.summary});
    }
  }
  if (!lines.empty()) {
    fmt::print("{}\n", heading);
    print(lines);
    fmt::print("\n");
  }
}

void print_group(const parameter_group& group) {
  std::vector<fact> lines;
  for (const parameter_info& key : group.parameters) {
    std::string text = fmt::format("{}: {}", key.help, key.type);
    if (key.required || !key.fallback.empty()) {
      text += key.required ? "; required" : "; default " + key.fallback;
    }
    lines.push_back({"  " + key.name, text});
  }
  if (!lines.empty()) {
    fmt::print("\n{}\n", group.heading);
    print(lines);
  }
}

std::vector<parameter_group> unit_parameters(const registry& types, const std::string& name) {
  const setting nothing;
  parameters keys(nothing);
  const unit_instance prototype(types, name, keys);
  for (const auto& field : prototype.definition().fields) {
    if (!field->help.empty()) {
      keys.optional(field->name, field->help, "a number for each unit",
                    fmt::format("{}", field->fallback));
    }
  }
  if (prototype.definition().is_free_standing) {
    return {{"[[actor]]", keys.declared()}};
  }
  return {{types.units.at(name).is_part ? "Set by its model" : "[[layer]]", keys.declared()}};
}

std::vector<parameter_group> site_parameters(const registry& types, const std::string& name) {
  const setting nothing;
  parameters keys(nothing);
  read_site_parameters(types, name, keys);
  return {{"[[layer.site]]", keys.declared()}};
}

std::vector<parameter_group> observer_parameters(const registry& types, const std::string& name) {
  const setting nothing;
  parameters keys(nothing);
  types.observers.at(name).make({keys});
  return {{"[[observer]]", keys.declared()}};
}

std::vector<parameter_group> controller_parameters(const registry& types, const std::string& name) {
  const setting nothing;
  parameters keys(nothing);
  controller_definition declared;
  types.controllers.at(name).make({keys, declared})->define();
  return {{"[machine.controller]", keys.declared()}};
}

std::vector<parameter_group> topology_parameters(const registry& types, const std::string& name) {
  const setting table = setting::table({{"topology", name}});
  parameters keys(table);
  read_machine(keys, types, 1);
  return {{"[machine]", keys.declared()}, {"[machine.cost]", list_cost_parameters()}};
}

}  // namespace

void list_types(const std::string& name, const registry& types) {
  if (name.empty()) {
    print_catalogue("Models", types.models);
    print_catalogue("Unit types", types.units);
    print_catalogue("Site types", types.sites);
    print_catalogue("Reductions", types.reductions);
    print_catalogue("Topologies", types.topologies);
    print_catalogue("Controller types", types.controllers);
    print_catalogue("Observers", types.observers);
    print_catalogue("Actor types", types.actors);
    print_catalogue("Units of the models above", types.units, true);
    return print(fmt::format("`ganglion list NAME` gives a type's keys. {}.\n", where_tables_are));
  }
  std::vector<std::string> known;
  bool found = false;
  const auto look_in = [&](const auto& kind, std::string_view noun, auto groups_of) {
    for (const auto& type : kind.entries()) {
      known.push_back(type.name);
      if (type.name == name) {
        fmt::print("{}{} ({}): {}\n", std::exchange(found, true) ? "\n" : "", name, noun,
                   type.summary);
        std::ranges::for_each(groups_of(types, name), print_group);
      }
    }
  };
  const auto no_keys = [](const auto&...) { return std::vector<parameter_group>(); };
  look_in(types.models, "model", list_model_parameters);
  look_in(types.units, "unit type", unit_parameters);
  look_in(types.sites, "site type", site_parameters);
  look_in(types.reductions, "reduction", no_keys);
  look_in(types.topologies, "topology", topology_parameters);
  look_in(types.controllers, "controller type", controller_parameters);
  look_in(types.observers, "observer", observer_parameters);
  look_in(types.actors, "actor type", unit_parameters);
  if (!found && (name == "data" || name == "run" || name == "machine")) {
    throw input_error(
        fmt::format("[{}] is no type, and its keys depend on one. {}: try `ganglion list {}`", name,
                    where_tables_are, name == "machine" ? "ring" : "hopfield"));
  }
  if (!found) {
    throw input_error(fmt::format("no type is named {}; {} (a plug-in's types need --plugin)",
                                  excerpt(name), suggest(name, known)));
  }
}

}  // namespace ganglion::frontend
