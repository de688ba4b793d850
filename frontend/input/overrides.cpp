#include "input/overrides.hpp"

#include <utility>

#include <fmt/format.h>

#include <ganglion/detail/wording.hpp>
#include <ganglion/io/toml.hpp>
#include <ganglion/topology.hpp>

namespace ganglion::frontend {

namespace {

bool starts_with_part(std::string_view key, const std::string& part) {
  return key == part || key.starts_with(part + ".");
}

/// Takes the name or number of one of `list`'s items off the front of `key`.
setting& enter_list(setting& list, std::string_view& key, const setting& value) {
  std::vector<std::string> known;
  for (std::size_t index = 0; index < list.as_list().size(); ++index) {
    setting& item = list.child(index);
    const setting* name = item.is_table() ? item.find("name") : nullptr;
    const std::string number = std::to_string(index + 1);
    known.push_back(name != nullptr && name->is_text() ? name->as_text() : number);
    for (const std::string& part : {known.back(), number}) {
      if (starts_with_part(key, part)) {
        key.remove_prefix(part.size());
        return item;
      }
    }
  }
  const std::string_view part = key.substr(0, key.find('.'));
  value.refuse(
      fmt::format("{} is no name or number in this list; {}", excerpt(part), suggest(part, known)));
}

/// Takes an entry's name off the front of `key`. A missing entry is made, as a table.
setting& enter_table(setting& table, std::string_view& key, const setting& value) {
  const std::string name(key.substr(0, key.find('.')));
  if (name.empty() || !table.is_table()) {
    value.refuse("there is no such key; write one such as model.rows");
  }
  key.remove_prefix(name.size());
  if (const setting* known = table.find(name)) {
    return table.child(known - table.as_table().data());
  }
  setting_origin origin = value.origin();
  origin.key.resize(origin.key.size() - key.size());
  setting made;
  made.set_origin(std::move(origin));
  return table.set(name, std::move(made));
}

void put(setting& settings, const setting& value) {
  std::string_view key = value.origin().key;
  if (std::cmp_greater(std::ranges::count(key, '.'), toml_depth_max)) {
    throw input_error(
        fmt::format("the key {} is nested more than {} deep", excerpt(key), toml_depth_max));
  }
  for (setting* parent = &settings;; key.remove_prefix(1)) {
    const bool in_list = parent->is_list();
    setting& entry = in_list ? enter_list(*parent, key, value) : enter_table(*parent, key, value);
    if (key.empty()) {
      (in_list ? entry = value : parent->set(entry.name(), value));
      return;
    }
    parent = &entry;
  }
}

/// The keys that give a topology its size.
std::vector<std::string> size_keys(const maker<topology, const topology_setup>& make) {
  const setting nothing;
  parameters keys(nothing);
  try {
    make({keys, 1});
  } catch (const std::runtime_error&) {
    // A plug-in's may refuse the stand-ins for its keys. It has declared them by then.
  }
  std::vector<std::string> names;
  for (const parameter_info& key : keys.declared()) {
    names.push_back(key.name);
  }
  return names;
}

/// A topology has no use for the sizes that were given for others.
void forget_size(setting& settings, const setting& new_topology, const registry& types) {
  std::string_view key = "machine";
  setting& machine = enter_table(settings, key, new_topology);
  const auto kept = size_keys(types.topologies.named_by(new_topology).make);
  for (const auto& other : types.topologies.entries()) {
    for (const std::string& name : size_keys(other.make)) {
      if (std::ranges::count(kept, name) == 0) {
        machine.erase(name);
      }
    }
  }
}

}  // namespace

void apply_overrides(setting& settings, const std::vector<setting>& overrides,
                     const registry& types) {
  for (const setting& value : overrides) {
    if (value.origin().key == "machine.topology" && settings.find("machine") != nullptr) {
      forget_size(settings, value, types);
    }
  }
  for (const setting& value : overrides) {
    put(settings, value);
  }
}

}  // namespace ganglion::frontend
