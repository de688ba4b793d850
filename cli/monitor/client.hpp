#pragma once

#include <functional>

#include <ganglion/endpoint.hpp>

namespace ganglion::frontend {

/// Makes one request of a run's monitor, and hands each line of the reply to `hear`, until that
/// returns false. Throws `run_error` if no monitor answers, or if it refuses.
void ask_monitor(const endpoint& address, bool is_post, const std::string& target,
                 const std::function<bool(std::string_view line)>& hear);

}  // namespace ganglion::frontend
