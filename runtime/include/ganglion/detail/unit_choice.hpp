#pragma once

// The one reader of what stands in the brackets of "cells[2:5]" or "worm[AVAL, AVAR, 7]".

#include <ganglion/network.hpp>

namespace ganglion {

/// What one range means in a layer of rows and columns.
enum class lone_range { members, rows };

/// Numbers and ranges as in Python, and names, between commas. In a layer of rows and columns, two
/// numbers or ranges are its rows and its columns. Throws `input_error`.
slice choose_units(const layer& whole, std::string_view text, lone_range meaning);

/// Whether the text holds more than numbers and ranges.
bool chooses_by_name(std::string_view text);

/// Its name if it has one, and else its number.
std::string label_of(const layer& whole, std::uint32_t member);

struct field_choice {
  layer_id layer;
  std::string field;           ///< Empty if the text names only the layer.
  std::optional<slice> units;  ///< Unset if it has no brackets.
};

/// From "cells", "cells.y", "cells[2:5]" or "cells.y[AVAL]". It does not look for the field.
field_choice choose_field(const network& net, std::string_view text);

}  // namespace ganglion
