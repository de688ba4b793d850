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
  gave_up,  ///< A rank that is leaving its cluster without having served.
};

struct closed_connection {
  connection_id connection;
  close_cause cause;
  std::string address;    ///< The peer's.
  std::string greeting;   ///< The peer's. Empty if none came.
  std::string tls_fault;  ///< As OpenSSL words it, if that is why it has ended.
};

/// The calls come one at a time, from any thread, and must be brief.
class transport_listener {
public:
  virtual ~transport_listener() = default;
  /// Both sides have given the same greeting.
  virtual void on_open(connection_id connection, const std::string& address) = 0;
  /// If it throws, the connection ends as ill-formed.
  virtual void on_message(connection_id connection, std::string message) = 0;
  virtual void on_end(const closed_connection& ended) = 0;
};

struct transport_settings {
  std::string greeting;
  tls_role role;
  std::optional<tls_files> tls;
  /// For an open connection. Only time in which this process runs counts.
  std::optional<std::chrono::seconds> silence_max;
};

/// Carries messages of bytes between a host and its workers. Each connection keeps their order.
/// When it is destroyed it drops them all, and what has yet to be sent. A new transport implements
/// this, and joins `make_transport`.
class transport {
public:
  virtual ~transport() = default;

  /// The connection then opens or ends. Throws `run_error` with the cause if nothing answers there.
  virtual void dial(const endpoint& peer) = 0;
  /// Takes one open connection at a time. Returns the port. Throws `input_error`.
  virtual std::uint16_t listen(const endpoint& own) = 0;
  /// Any thread may call it.
  virtual void send(connection_id connection, std::string message) = 0;
  /// Idle threads call it. A transport that has to be polled then answers sooner.
  virtual void look_for_mail() {}
};

// `listener` must outlive the transport.
std::unique_ptr<transport> make_socket_transport(transport_settings given,
                                                 transport_listener& listener);
std::unique_ptr<transport> make_in_process_transport(transport_settings given,
                                                     transport_listener& listener);

/// For rank 0 of the `cluster` that this process has joined.
std::unique_ptr<transport> make_cluster_transport(transport_settings given,
                                                  transport_listener& listener);

/// The one that reaches places like `place`.
inline std::unique_ptr<transport> make_transport(const endpoint& place, transport_settings given,
                                                 transport_listener& listener) {
  if (place.is_rank()) {
    return make_cluster_transport(std::move(given), listener);
  }
  return (place.is_in_process() ? make_in_process_transport : make_socket_transport)(
      std::move(given), listener);
}

}  // namespace ganglion
