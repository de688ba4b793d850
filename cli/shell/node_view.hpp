#pragma once

#include <ganglion/nil.hpp>

#include "shell/view.hpp"

namespace ganglion::frontend {

/// For a NIL program, where a function's nodes stand for a layer. Both arguments must outlive it.
std::unique_ptr<view> view_nodes(host& net, nil_program& program);

/// Runs statements of the manipulation part, and prints their warnings.
void run_statements(host& net, nil_program& program, const std::string& statements);

}  // namespace ganglion::frontend
