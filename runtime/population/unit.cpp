#include <ganglion/unit.hpp>

#include <fmt/format.h>

#include <set>

#include <ganglion/detail/unit_instance.hpp>
#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

namespace {

template <class Definition>
Definition* append(std::vector<std::unique_ptr<Definition>>& list, Definition definition) {
  return list.emplace_back(std::make_unique<Definition>(std::move(definition))).get();
}

/// Turns "all sites" and "all outputs" into lists, now that every member is declared.
void spell_out_defaults(process_definition& process, const unit_definition& definition) {
  if (!process.reads) {
    process.reads.emplace();
    for (std::size_t index = 0; index < definition.inputs.size(); ++index) {
      if (definition.inputs[index]->is_site()) {
        process.reads->push_back(index);
      }
    }
  }
  if (!process.posts) {
    process.posts.emplace();
    for (std::size_t index = 0; index < definition.fields.size(); ++index) {
      if (definition.fields[index]->role == field_role::output) {
        process.posts->push_back(index);
      }
    }
  }
}

/// Has a unit's process hear its events before the rest of its body. An actor sees to that itself.
void hear_events_first(process_definition& process, const unit_definition& definition) {
  process.body = [&process, &definition, rest = std::move(process.body)](const unit_run& run) {
    for (std::size_t index = run.first; index < run.end; ++index) {
      definition.mail->hear(unit(index, 0, run.stride), process);
    }
    if (rest) {
      rest(run);
    }
  };
}

void add_site(const site_description& wanted, unit_definition& definition) {
  const auto site_named = [&](const std::string& name) {
    const auto index = find_named(definition.inputs, name);
    if (!index || !definition.inputs[*index]->is_site()) {
      throw input_error(fmt::format("there is no site {}; {}", excerpt(name),
                                    suggest(name, names_of(definition.inputs))));
    }
    return *index;
  };
  if (wanted.into.empty()) {
    input_definition& own = *definition.inputs[site_named(wanted.name)];
    own.site_type = wanted.type;
    own.site_parameters = wanted.parameters;
    return;
  }
  const std::size_t parent = site_named(wanted.into);
  if (definition.inputs[parent]->element != element_of<float>() ||
      definition.inputs[parent]->value_floats != 1) {
    throw input_error(fmt::format("the site {} takes no numbers", excerpt(wanted.into)));
  }
  append(definition.inputs, {.name = wanted.name,
                             .element = element_of<float>(),
                             .site_type = wanted.type,
                             .connection_fields = {"weights"},
                             .parent = parent,
                             .weight = wanted.weight,
                             .site_parameters = wanted.parameters});
}

void require_distinct(const std::vector<std::string>& names, std::string_view type) {
  std::set<std::string_view> seen;
  for (const auto& name : names) {
    if (name.empty() || name.find('.') != std::string::npos || !seen.insert(name).second) {
      throw input_error(fmt::format(
          "unit type '{}': the name '{}' is empty, has a dot or is used twice", type, name));
    }
  }
}

}  // namespace

std::optional<std::string> unit_definition::main_output() const {
  for (const auto& field : fields) {
    if (field->role == field_role::output && field->element == element_of<float>()) {
      return field->name;
    }
  }
  return std::nullopt;
}

bool unit_definition::commands_site(std::size_t site) const {
  return std::ranges::any_of(processes, [&](const auto& process) {
    return std::ranges::count(process->commands, site, &command_definition::site) > 0;
  });
}

std::size_t unit_definition::take_messages_of(const element_type& type) {
  const std::size_t index = std::ranges::find(message_types, type) - message_types.begin();
  if (index == message_types.size()) {
    message_types.push_back(type);
  }
  return index;
}

bool unit_definition::is_event_driven() const {
  return !processes.empty() && (!is_free_standing || inputs.empty()) &&
         std::ranges::all_of(processes, &process_definition::waits_for_an_event);
}

bool unit_definition::can_settle() const {
  return is_settled || is_deterministic || std::ranges::all_of(processes, [&](const auto& process) {
           return process->waits_for_an_event ||
                  !(draws_random_numbers || edits_the_net || is_free_standing || spiking);
         });
}

field::field(unit_type* owner, field_definition definition)
    : index_(owner->definition().fields.size()),
      definition_(append(owner->definition().fields, std::move(definition))) {}

input::input(unit_type* owner, input_definition definition)
    : index_(owner->definition().inputs.size()),
      definition_(append(owner->definition().inputs, std::move(definition))) {}

command_definition site::command(std::string verb, const state<float>& argument,
                                 const std::vector<scalar>& scalars,
                                 std::vector<std::string> connection_fields) const {
  command_definition result{
      index(), std::move(verb), argument.index(), {}, std::move(connection_fields)};
  for (const auto& number : scalars) {
    result.scalars.push_back(number.reader());
  }
  return result;
}

event_output::event_output(unit_type* owner, std::string name) : output(owner, std::move(name)) {
  owner->definition().fields.back()->is_events = true;
}

noise::noise(unit_type* owner) : definition_(&owner->definition()) {
  owner->definition().draws_random_numbers = true;
}

draw noise::draw_for(unit u, std::uint8_t number) const {
  return {definition_->members[u.index()], definition_->tick,
          static_cast<std::uint32_t>(u.lane() << 8U | number)};
}

float noise::uniform(unit u, std::uint8_t number) const {
  return definition_->random.uniform(draw_for(u, number));
}

float noise::normal(unit u, std::uint8_t number) const {
  return static_cast<float>(definition_->random.normal(draw_for(u, number)));
}

editor::editor(unit_type* owner) : definition_(&owner->definition()) {
  definition_->edits_the_net = true;
}

layer_id editor::layer_named(std::string_view name) const {
  return definition_->net->layer_named(name, definition_->layer);
}

void editor::request(unit u, const edit::any& change) const {
  if (u.lane() == 0) {
    definition_->requests.emplace_back(u.index(), change);
  }
}

unit_ref editor::add(unit u, layer_id layer, std::map<std::string, float> initial) const {
  std::uint32_t earlier = 0;
  const auto& requests = definition_->requests;
  for (auto own = requests.rbegin(); own != requests.rend() && own->first == u.index(); ++own) {
    earlier += std::holds_alternative<edit::add>(own->second) ? 1 : 0;
  }
  request(u, edit::add{layer, std::move(initial)});
  return {layer, first_stand_in + earlier};
}

void editor::remove(unit u, unit_ref doomed) const {
  request(u, edit::remove{doomed});
}

void editor::connect(unit u, connection_ends ends, float weight) const {
  request(u, edit::connect{std::move(ends), weight});
}

void editor::disconnect(unit u, connection_ends ends) const {
  request(u, edit::disconnect{std::move(ends)});
}

process_builder& process_builder::provided(std::function<bool(unit)> condition) {
  process_->condition = std::move(condition);
  return *this;
}

process_builder& process_builder::then(command_definition command) {
  auto& kept = owner_->inputs[command.site]->connection_fields;
  for (const auto& name : command.connection_fields) {
    if (std::ranges::count(kept, name) == 0) {
      kept.push_back(name);
    }
  }
  process_->commands.push_back(std::move(command));
  return *this;
}

parameters& unit_type::keys() const {
  if (keys_ == nullptr) {
    throw std::logic_error("keys() was called too late; read the key into a member, and use that");
  }
  return *keys_;
}

process_builder unit_type::process(std::string name) {
  return {*definition_, *append(definition_->processes, process_definition{std::move(name)})};
}

unit_instance::unit_instance(const registry& types, std::string_view type, parameters& keys,
                             std::span<const site_description> sites, instruction_set loops)
    : definition_(std::make_unique<unit_definition>()) {
  definition_->loops = loops;
  const bool is_actor = types.actors.has(type);
  if (is_actor && types.units.has(type) && !types.units.at(type).yields) {
    detail::refuse_taken_name("unit or actor type", type);
  }
  object_ = (is_actor ? types.actors : types.units).at(type).make({keys, *definition_});
  try {
    object_->define();
  } catch (...) {
    rethrow_naming("define() of the type " + excerpt(type));
  }
  if (!definition_->message_types.empty()) {
    definition_->mailbox_limit = keys.count("mailbox", "the most messages that may wait for one",
                                            {.fallback = 10'000, .min = 1, .max = 100'000'000});
  }
  object_->keys_ = nullptr;
  for (const site_description& site : sites) {
    add_site(site, *definition_);
  }

  auto names = names_of(definition_->fields);
  for (const auto& input : definition_->inputs) {
    names.push_back(input->name);
    if (input->takes_spikes != definition_->spiking.has_value()) {
      throw input_error(
          fmt::format("unit type {}: a spiking type has only inputs of the class spike_input, and "
                      "no other type has one",
                      excerpt(type)));
    }
    if (input->is_site()) {
      types.sites.at(input->site_type);
    }
  }
  if (definition_->spiking && definition_->uses_mail()) {
    throw input_error(
        fmt::format("unit type {}: a spiking type has no messages and no timers", excerpt(type)));
  }
  require_distinct(names, type);
  require_distinct(names_of(definition_->processes), type);
  for (const auto& process : definition_->processes) {
    if (process->handlers.size() > 1 && !definition_->is_free_standing) {
      throw input_error(fmt::format(
          "unit type {}: the process {} waits for two events; give each a process of its own",
          excerpt(type), excerpt(process->name)));
    }
    if (!process->handlers.empty() && !definition_->is_free_standing) {
      hear_events_first(*process, *definition_);
    }
    if (!process->body && process->commands.empty()) {
      throw input_error(
          fmt::format("unit type {}: the process {} does nothing; add .run(...) to it",
                      excerpt(type), excerpt(process->name)));
    }
    spell_out_defaults(*process, *definition_);
  }
}

}  // namespace ganglion
