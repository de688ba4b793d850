#pragma once

#include <ganglion/nil_unit.hpp>

#include "nil/form/form.hpp"

namespace ganglion::nil {

/// Runs each operation of a process over a column of units before it takes the next. Branches and
/// loops leave units out by masks. Throws `operation_fault`.
void interpret_columns(const form::function& whole, std::size_t process, const unit_parts& parts,
                       const unit_run& units);

}  // namespace ganglion::nil
