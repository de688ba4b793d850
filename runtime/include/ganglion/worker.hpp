#pragma once

#include <ganglion/machine.hpp>
#include <ganglion/run_options.hpp>

namespace ganglion {

constexpr std::uint16_t default_worker_port = 7411;

struct worker_options {
  endpoint address{"127.0.0.1", default_worker_port};  ///< With port 0, any that is free.
  std::optional<tls_files> tls;                        ///< Required unless that is on loopback.
  std::size_t threads = core_count();
  /// Whether to give a run up when its host has been silent for a minute.
  bool drops_silent_host = true;
  /// Hears a line for each run and each peer that is refused, from any thread.
  std::function<void(const std::string&)> log;
};

/// Runs PEs and controllers for hosts that list it in `machine::workers`, one run at a time. It
/// reads no file and loads no code for them: a host sends all that it has read.
class worker {
public:
  /// Starts to listen. Throws `input_error` if it cannot. `types` must outlive it.
  worker(const registry& types, worker_options options);
  worker(const worker&) = delete;
  worker& operator=(const worker&) = delete;
  ~worker();

  const endpoint& address() const;
  /// Waits for a host, and works for it until its run ends in any way. False after `stop`.
  bool serve_one_run();
  /// Ends the run and the waiting. Any thread may call it.
  void stop();

private:
  class implementation;
  std::unique_ptr<implementation> self_;
};

}  // namespace ganglion
