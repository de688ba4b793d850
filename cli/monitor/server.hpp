#pragma once

#include <optional>

#include "monitor/steering.hpp"
#include "monitor/streams.hpp"

namespace ganglion::frontend {

/// Serves the monitor's page and its streams on loopback, from a thread of its own. No call here
/// waits for a client.
class monitor_server {
public:
  /// With port 0, any that is free. Throws `input_error` if it cannot listen.
  monitor_server(std::uint16_t port, bool takes_any_user);
  monitor_server(const monitor_server&) = delete;
  monitor_server& operator=(const monitor_server&) = delete;
  /// Tells the clients that the run is over, and gives them a moment to take what is left.
  ~monitor_server();

  std::uint16_t port() const;
  frontend::steering& steering();
  /// What any of the present clients has asked for.
  stream_set wanted() const;

  /// A line that clients get first, now or later. Without a `kind`, all of them do.
  void add_greeting(std::string line, std::optional<stream> kind = {});
  /// What the clients hear at the end. `why` is the message of a run that has not ended well.
  void set_outcome(std::string_view state, std::string_view why = {});
  /// A client that comes later gets the last frame too.
  void publish(stream kind, bulletin news);

private:
  class implementation;
  std::unique_ptr<implementation> self_;
};

}  // namespace ganglion::frontend
