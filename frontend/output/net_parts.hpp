#pragma once

#include <array>

#include <ganglion/network.hpp>

namespace ganglion::frontend {

/// How many of a layer's units to draw in a row. 0 if it has no shape.
inline std::size_t picture_cols(const layer& units) {
  const setting* own = units.parameters.find("cols");  // As a map's units have it.
  return own != nullptr && own->is_integer() ? own->as_integer({.min = 0}) : units.cols;
}

inline std::string name_of_pattern(const pattern::any& pattern) {
  constexpr std::array names{"complete", "one-to-one", "others", "neighbourhood", "random",
                             "random",   "edges",      "mirror", "random",        "convolution"};
  static_assert(names.size() == std::variant_size_v<pattern::any>);
  return names.at(pattern.index());
}

}  // namespace ganglion::frontend
