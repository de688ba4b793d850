#include <fmt/format.h>
#include <unistd.h>

#include "commands/commands.hpp"
#include "commands/stop_signals.hpp"
#include "terminal/terminal.hpp"

namespace ganglion::frontend {

void serve_as_worker(const worker_request& asked, const registry& types) {
  worker_options options{.address = asked.address,
                         .threads = asked.threads,
                         .drops_silent_host = !asked.is_for_one_run};
  if (!asked.tls.certificate.empty()) {
    options.tls = asked.tls;
  }
  if (asked.is_for_one_run) {
    // A job's manager signals all its processes together, and the host needs this one to save.
    constexpr unsigned grace_seconds = 3;
    on_termination([](int) { alarm(grace_seconds); });
  } else {
    options.log = [](const std::string& line) { print(line + '\n', stderr); };
  }
  worker server(types, std::move(options));
  fmt::print("listening on {}\n", server.address().text());
  flush_output();
  while (server.serve_one_run() && !asked.is_for_one_run) {
  }
}

}  // namespace ganglion::frontend
