#pragma once

#include "shell/view.hpp"

namespace ganglion::frontend {

/// For any experiment but a NIL program. Both arguments must outlive it.
std::unique_ptr<view> view_layers(host& net, const registry& types);

}  // namespace ganglion::frontend
