#pragma once

#include <ganglion/network.hpp>

namespace ganglion::frontend {

/// How many of a layer's units to draw in a row. 0 if it has no shape.
inline std::size_t picture_cols(const layer& units) {
  const setting* own = units.parameters.find("cols");  // As a map's units have it.
  return own != nullptr && own->is_integer() ? own->as_integer({.min = 0}) : units.cols;
}

}  // namespace ganglion::frontend
