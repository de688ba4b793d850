#pragma once

#include <ganglion/nil_unit.hpp>

#include "nil/form/form.hpp"

namespace ganglion::nil {

/// What `interpret_columns` does to a column of one node, as in the serial modes. It needs no
/// masks, and takes each operand where it lies.
void interpret_lone_node(const form::function& whole, std::size_t process, const unit_parts& parts,
                         unit node);

}  // namespace ganglion::nil
