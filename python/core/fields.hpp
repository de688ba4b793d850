#pragma once

// A net's fields as NumPy's arrays.

#include <ganglion/detail/unit_choice.hpp>

#include "values.hpp"

namespace ganglion::frontend {

/// NumPy's letter for the type. Throws `input_error` if it is no number.
char type_letter(element_type element, std::string_view field);

/// A flat array of that type.
py::object take_bytes(std::vector<std::byte> bytes, char type);

/// Its values and their rows' starts, both flat.
py::tuple to_python(field_values rows, std::string_view field);

/// Empty unless the choice names some.
std::vector<std::uint32_t> members_of(const field_choice& chosen);

/// What `ganglion._fields` needs to shape its values: the columns of its layer, and the members.
py::tuple describe_choice(const network& net, const field_choice& chosen);

}  // namespace ganglion::frontend
