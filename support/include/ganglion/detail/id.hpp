#pragma once

#include <cstddef>
#include <type_traits>

namespace ganglion {

/// Each kind of id is an empty `enum class`, so that swapping two of them fails to compile.
template <class Id>
concept id_type = std::is_enum_v<Id>;

template <id_type Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

template <id_type Id>
constexpr Id id_at(std::size_t index) {
  return static_cast<Id>(index);
}

}  // namespace ganglion
