#pragma once

#include <ganglion/host.hpp>

namespace ganglion::frontend {

/// Some members of one layer, none of which is removed.
struct unit_range {
  layer_id layer;
  std::vector<std::uint32_t> members;
  bool is_whole = false;
};

/// From "cells", "cells[3]", "cells[2:5]", "worm[AVAL, 7]" or a unit's id. Throws `input_error`.
unit_range find_units(const network& net, const std::string& text);

}  // namespace ganglion::frontend
