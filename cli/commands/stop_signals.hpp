#pragma once

#include <functional>

namespace ganglion::cli {

/// Returns a function that says whether Ctrl-C or SIGTERM has come since this call. Another signal,
/// a second or more later, ends the process at once.
std::function<bool()> catch_stop_signals();

}  // namespace ganglion::cli
