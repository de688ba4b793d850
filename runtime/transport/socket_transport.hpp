#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <ganglion/endpoint.hpp>

namespace ganglion {

/// Connections are numbered from 0, as they are dialled or accepted.
enum class connection_id : std::uint32_t {};

enum class close_cause {
  closed,         ///< By the peer, or by the network.
  silent,         ///< Nothing has come for too long.
  other_version,  ///< Its greeting is not ours.
  other_user,     ///< Without TLS, only a process of the same user is trusted.
  ill_formed,
};

struct closed_connection {
  connection_id connection;
  close_cause cause;
  std::string address;    ///< The peer's.
  std::string greeting;   ///< The peer's. Empty if none came.
  std::string tls_fault;  ///< As OpenSSL words it, if that is why it has ended.
};

/// All calls come from the transport's thread, and must be brief.
class transport_listener {
public:
  virtual ~transport_listener() = default;
  /// Both sides have given the same greeting.
  virtual void on_open(connection_id connection, const std::string& address) = 0;
  /// If it throws, the connection ends as ill-formed.
  virtual void on_message(connection_id connection, std::string message) = 0;
  virtual void on_end(const closed_connection& ended) = 0;
};

/// Carries messages of bytes between processes, over TCP and perhaps TLS. Each connection keeps
/// their order. On the wire a message is its length, in 64 bits, and its bytes. An empty one is a
/// heartbeat, and the first is the greeting.
///
/// Its thread does no other work and sends the heartbeats, so a busy process is never silent. It is
/// built on Asio, since CAF's sockets do not let us check whose a certificate is.
class socket_transport {
public:
  struct settings {
    std::string greeting;
    tls_role role;
    std::optional<tls_files> tls;
    /// For an open connection. Only time in which this process runs counts.
    std::optional<std::chrono::seconds> silence_max;
  };

  /// `listener` must outlive it.
  socket_transport(settings given, transport_listener& listener);
  socket_transport(const socket_transport&) = delete;
  socket_transport& operator=(const socket_transport&) = delete;
  /// Drops every connection, and what has yet to be sent.
  ~socket_transport();

  /// The connection then opens or ends. Throws `run_error` with the cause if nothing answers there.
  void dial(const endpoint& peer);
  /// Takes one open connection at a time, and leaves other callers waiting. Returns the port.
  /// Throws `input_error`.
  std::uint16_t listen(const endpoint& own);
  /// Any thread may call it.
  void send(connection_id connection, std::string message);

private:
  class implementation;
  std::unique_ptr<implementation> self_;
};

}  // namespace ganglion
