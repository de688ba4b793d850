#include "network/layer_table.hpp"

#include <fmt/format.h>

#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/site.hpp>

#include "network/value_settings.hpp"

namespace ganglion {

namespace {

constexpr integer_rule size_rule{.min = 1, .max = units_max};

}  // namespace

layer_table::layer_table(parameters& keys, model_setup& setup, const std::string& heading,
                         const std::optional<spiking_context>& spiking)
    : keys_(&keys) {
  description_.name = keys.text("name", "by which [[connect]] knows it");
  const setting* type = keys.optional("unit", "which adds keys of its own", "a unit type");
  net_ = keys.optional("net", "in place of unit: a copy of this [[net]]", "a net's name");
  count_ =
      keys.optional("count", "with net: copies, named NAME.0, NAME.1 and so on", "a whole number");
  if (net_ != nullptr) {
    if (type != nullptr) {
      net_->refuse("give either unit or net");
    }
    return;
  }
  if (count_ != nullptr) {
    count_->refuse("this counts copies of a net; for units, give size");
  }
  read_shape();
  if (spiking) {
    neurons_.emplace(keys, *spiking);
  } else {
    read_sites(setup, heading + ".site");
    values_[""] = keys.optional("initial", "outputs before the first step", value_type, "0");
  }
  if (type != nullptr) {
    description_.unit_type = setup.types().units.named_by(*type).name;
    read_type(*type, setup.types());
  } else if (!keys.source().as_table().empty()) {
    // Without the type, its keys would be reported as unknown.
    keys.refuse("unit", "this key is missing; " + suggest("", setup.types().units.names()));
  }
}

layer_table::layer_table(parameters& keys, const registry& types)
    : keys_(&keys), ports_{.is_actor = true} {
  description_.name = keys.text("name", "by which [[connect]] knows it");
  const setting* type = keys.optional("type", "which adds keys of its own", "an actor type");
  constexpr integer_rule nodes{.min = 0, .max = pes_max - 1};
  if (const setting* node =
          keys.optional("node", "the PE that it sits on", describe(nodes), "by the placement")) {
    description_.node = id_at<node_id>(node->as_integer(nodes));
  }
  description_.size = keys.count("count", "how many", {.fallback = 1, .min = 1, .max = 65536});
  if (keys.source().as_table().empty()) {
    return;
  }
  if (types.actors.entries().empty()) {
    keys.refuse("type",
                "actor types come from plug-ins, and none is loaded; give --plugin, or for a run "
                "the key plugins");
  }
  if (type == nullptr) {
    keys.refuse("type", "this key is missing; " + suggest("", types.actors.names()));
  }
  description_.unit_type = types.actors.named_by(*type).name;
  read_type(*type, types);
}

void layer_table::read_shape() {
  const setting* size = keys_->optional("size", "number of units", describe(size_rule),
                                        "rows x cols, or as many as its edge files name");
  const setting* rows =
      keys_->optional("rows", "for a layer of two dimensions", describe(size_rule));
  const setting* cols = keys_->optional("cols", "with rows", describe(size_rule));
  if ((rows == nullptr) != (cols == nullptr)) {
    keys_->refuse(rows == nullptr ? "cols" : "rows", "give both rows and cols, or size alone");
  }
  description_.size = size != nullptr ? size->as_integer(size_rule) : 0;
  if (rows != nullptr) {
    description_.cols = cols->as_integer(size_rule);
    const std::size_t cells = rows->as_integer(size_rule) * description_.cols;
    if (size != nullptr && description_.size != cells) {
      size->refuse(fmt::format("rows and cols make {}; remove this key", with_commas(cells)));
    }
    if (cells > units_max) {
      cols->refuse(fmt::format("this makes more than {} units", with_commas(units_max)));
    }
    description_.size = cells;
  }
}

void layer_table::read_sites(model_setup& setup, const std::string& heading) {
  site_keys_ = setup.tables(*keys_, heading, "more sites for each unit", false);
  for (parameters* keys : site_keys_) {
    site_description& site = description_.sites.emplace_back();
    site.name = keys->text("name", "of a new site, or of one of the unit's own");
    if (const setting* type =
            keys->optional("type", "how it joins its inputs", "a site type", "\"sum\"")) {
      site.type = setup.types().sites.named_by(*type).name;
    }
    keys->optional("into", "the site that a new one feeds", "a site's name", "the unit's first");
    site.weight = keys->real("weight", "of a new site in the one that it feeds", {.fallback = 1});
    const std::size_t own_keys = keys->declared().size();
    read_site_parameters(setup.types(), site.type, *keys);
    site.parameters = keys->given_since(own_keys);
  }
}

// A key that the table has read itself would never reach the type.
void layer_table::require_own_names(const setting& type, const registry& types) const {
  parameters wanted(keys_->source());
  const unit_instance reader(types, description_.unit_type, wanted);
  for (const parameter_info& key : wanted.declared()) {
    if (std::ranges::count(keys_->declared(), key.name, &parameter_info::name) > 0) {
      const bool is_part =
          types.units.has(description_.unit_type) && types.units.at(description_.unit_type).is_part;
      type.refuse(
          is_part
              ? "this type works only within its model; `ganglion list` has others"
              : fmt::format(
                    "this type has a parameter {}, which is a key of the table itself; rename it",
                    excerpt(key.name)));
    }
  }
}

void layer_table::read_series_keys(const series_definition& wanted) {
  series_.emplace(*keys_, wanted, neurons_ ? std::optional(neurons_->dt()) : std::nullopt);
  if (!series_->is_given()) {
    series_.reset();
  } else if (const char* other = neurons_ ? "rate" : "initial";
             keys_->has(other) && wanted.key != "current") {
    keys_->refuse(other, fmt::format("{} replaces this; remove one of the two", wanted.key));
  }
}

void layer_table::read_type(const setting& type, const registry& types) {
  require_own_names(type, types);
  const std::size_t own_keys = keys_->declared().size();
  const unit_instance prototype(types, description_.unit_type, *keys_);
  description_.parameters = keys_->given_since(own_keys);
  if (prototype.definition().spiking.has_value() != neurons_.has_value()) {
    type.refuse(
        neurons_
            ? R"(this type does not spike; use kind = "network", or a type such as "if_curr_exp")"
            : R"(this type spikes; use kind = "spiking")");
  }
  if (const auto& wanted = prototype.definition().series) {
    read_series_keys(*wanted);
  }
  const setting* initial = ports_.is_actor || neurons_ ? nullptr : values_.extract("").mapped();
  for (const auto& field : prototype.definition().fields) {
    if (field->role == field_role::output) {
      ports_.outputs.push_back(field->name);
    }
    if (!field->help.empty()) {
      values_[field->name] =
          keys_->optional(field->name, field->help, value_type, fmt::to_string(field->fallback));
    }
  }
  ports_.has_mailboxes = !prototype.definition().message_types.empty();
  if (const auto main = prototype.definition().main_output()) {
    ports_.output = *main;
    values_[*main] = initial;
  }
  for (const auto& input : prototype.definition().inputs) {
    if (!input->is_site() && !ports_.is_actor && !neurons_) {
      type.refuse(
          fmt::format("this type needs the signal '{}' from a model of its own", input->name));
    }
    ports_.sites.push_back(input->name);
  }
  if (ports_.output.empty() && !ports_.is_actor) {
    type.refuse("this type has no output that is a number, so a [[layer]] cannot use it");
  }
}

void layer_table::join_sites() {
  const std::size_t own_sites = ports_.sites.size();
  std::set<std::string> described;
  for (std::size_t index = 0; index < site_keys_.size(); ++index) {
    parameters& keys = *site_keys_[index];
    site_description& site = description_.sites[index];
    if (own_sites == 0) {
      keys.refuse("name", fmt::format("units of type '{}' take no input", description_.unit_type));
    }
    if (site.name.empty() || site.name.find('.') != std::string::npos ||
        values_.contains(site.name) || !described.insert(site.name).second) {
      keys.refuse("name", "this is empty, has a dot or is taken; choose another name");
    }
    const setting* into = keys.source().find("into");
    if (std::ranges::count(ports_.sites, site.name) == 0) {
      site.into = ports_.sites[into != nullptr ? into->as_choice(ports_.sites) : 0];
      ports_.sites.push_back(site.name);
    } else if (into != nullptr || keys.has("weight")) {
      keys.refuse(into != nullptr ? "into" : "weight",
                  "this site feeds the unit itself; give only its type, or choose another name");
    } else {
      keys.assume("weight");
    }
  }
}

void layer_table::read_series(built_net& whole) {
  if (!series_) {
    return;
  }
  series_->read(whole.notes);
  if (!ports_.sites.empty()) {
    return;
  }
  const std::size_t columns = series_->column_count();
  if (description_.size == 0 && (columns > 1 || !series_->column_names().empty())) {
    description_.size = columns;
  }
  ports_.ends.used = 1;
  if (description_.size == columns && !series_->column_names().empty()) {
    name_units(ports_.ends, series_->column_names());
  }
}

void layer_table::add_to(built_net& whole, const std::map<std::string, built_net>& nets) {
  const std::string& name = description_.name;
  bool is_taken = whole.ids.contains(name) || !whole.layers_within(name).empty();
  for (std::size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
    is_taken |= whole.ids.contains(name.substr(0, dot));
  }
  if (name.empty() || name.find('[') != std::string::npos || is_taken) {
    keys_->refuse("name",
                  excerpt(name) + " is empty, has a bracket or is taken; choose another name");
  }
  if (net_ != nullptr) {
    return add_copies(whole, nets);
  }
  join_sites();
  read_series(whole);
  ports_.ends.size = description_.size != 0 ? description_.size : units_max;
  id_ = keys_->source().blame([&] { return whole.net.add(description_); });
  whole.add_ports(ports_);
}

void layer_table::add_copies(built_net& whole, const std::map<std::string, built_net>& nets) const {
  const auto part = nets.find(net_->as_text());
  if (part == nets.end()) {
    std::vector<std::string> names;
    std::ranges::transform(nets, std::back_inserter(names), [](auto& net) { return net.first; });
    net_->refuse(fmt::format(
        "no [[net]] is named {}; {}", excerpt(net_->as_text()),
        names.empty() ? "define it above any net that uses it" : suggest(net_->as_text(), names)));
  }
  const std::int64_t count =
      count_ != nullptr ? count_->as_integer({.min = 1, .max = layers_max}) : 1;
  for (std::int64_t copy = 0; copy < count; ++copy) {
    const std::string name =
        count_ != nullptr ? fmt::format("{}.{}", description_.name, copy) : description_.name;
    net_->blame([&] { whole.net.add(name, part->second.net); });
    for (const layer_ports& ports : part->second.ports) {
      whole.add_ports(ports);
    }
  }
}

void layer_table::finish(built_net& whole) {
  if (net_ != nullptr) {
    return;
  }
  whole.settle(id_);
  layer& built = whole.net.at(id_);
  if (built.size == 0) {
    keys_->refuse("size", "this key is missing; give the number of units, or rows and cols");
  }
  const value_shape shape = built.cols == 0
                                ? value_shape{built.size, 1, "one for each unit"}
                                : value_shape{built.size / built.cols, built.cols, "row by row"};
  for (const auto& [field, given] : values_) {
    if (given != nullptr) {
      built.initial[field] = read_values(*given, shape);
    }
  }
  if (series_) {
    series_->finish(built);
  }
  if (neurons_) {
    neurons_->finish(whole.net, id_);
  }
}

}  // namespace ganglion
