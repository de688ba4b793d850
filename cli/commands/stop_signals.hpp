#pragma once

#include <functional>

namespace ganglion::frontend {

/// Blocks SIGTERM, and has one thread wait for it. Call it before there is any other. METIS puts a
/// handler of its own on that signal while it works, which would swallow it, or crash a thread.
void relay_termination();

/// What SIGTERM and SIGHUP do from now on. With null they end the process. Under `nohup`, SIGHUP
/// stays ignored.
void on_termination(void (*handler)(int signal));

/// Returns a function that says whether Ctrl-C, SIGTERM or SIGHUP has come since this call, or
/// standard output has failed. Ctrl-C or SIGTERM, a second or more after that, ends the process.
std::function<bool()> catch_stop_signals();

}  // namespace ganglion::frontend
