#pragma once

#include <memory>

#include "nil/syntax/source.hpp"

namespace ganglion::nil {

/// The node functions that a program may use without defining them.
const std::shared_ptr<const source>& library();

}  // namespace ganglion::nil
