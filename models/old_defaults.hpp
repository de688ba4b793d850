#pragma once

#include <ganglion/checkpoint.hpp>

namespace ganglion {

/// Gives an experiment the keys under which it reads and learns as it did when `saved`, a
/// checkpoint that began in format 1, was made. A key that it has already stays.
void fill_old_defaults(setting& experiment, const checkpoint& saved);

}  // namespace ganglion
