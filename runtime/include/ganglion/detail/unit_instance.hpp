#pragma once

#include <ganglion/registry.hpp>
#include <ganglion/unit.hpp>

namespace ganglion {

/// An object of a unit type, with all that it declared. On its own it has no units, and serves to
/// look at the type.
class unit_instance {
public:
  /// Reads the type's parameters from `keys`. Throws `input_error` if the type is ill-formed.
  unit_instance(const registry& types, std::string_view type, parameters& keys,
                std::span<const site_description> sites = {},
                instruction_set loops = instruction_set::baseline);

  unit_definition& definition() const { return *definition_; }

private:
  std::unique_ptr<unit_definition> definition_;
  std::unique_ptr<unit_type> object_;
};

/// The position of the field, input or process with this name.
template <class Definition>
std::optional<std::size_t> find_named(const std::vector<std::unique_ptr<Definition>>& list,
                                      std::string_view name) {
  for (std::size_t index = 0; index < list.size(); ++index) {
    if (list[index]->name == name) {
      return index;
    }
  }
  return std::nullopt;
}

template <class Definition>
std::vector<std::string> names_of(const std::vector<std::unique_ptr<Definition>>& list) {
  std::vector<std::string> names;
  names.reserve(list.size());
  for (const auto& definition : list) {
    names.push_back(definition->name);
  }
  return names;
}

}  // namespace ganglion
