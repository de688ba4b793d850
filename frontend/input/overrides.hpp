#pragma once

#include <ganglion/registry.hpp>

namespace ganglion::frontend {

/// Puts each value at the dotted key of its origin. Among tables such as `[[layer]]`, a part of
/// the key is a table's `name`, or its number from 1.
void apply_overrides(setting& settings, const std::vector<setting>& overrides,
                     const registry& types);

}  // namespace ganglion::frontend
