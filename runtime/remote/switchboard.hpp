#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include <ganglion/endpoint.hpp>

namespace ganglion {

/// Lines are numbered from 0, as they are dialled or accepted.
enum class line_id : std::uint32_t {};

enum class line_end {
  closed,         ///< By the peer, or by the network.
  silent,         ///< Nothing has come for too long.
  other_version,  ///< Its greeting is not ours.
  other_user,     ///< Without TLS, only a process of the same user is trusted.
  ill_formed,
};

struct ended_line {
  line_id line;
  line_end cause;
  std::string address;    ///< The peer's.
  std::string greeting;   ///< The peer's. Empty if none came.
  std::string tls_fault;  ///< As OpenSSL words it, if that is why it has ended.
};

/// All calls come from the switchboard's thread, and must be brief.
class line_listener {
public:
  virtual ~line_listener() = default;
  /// Both sides have given the same greeting.
  virtual void on_open(line_id line, const std::string& address) = 0;
  /// If it throws, the line ends as ill-formed.
  virtual void on_message(line_id line, std::string message) = 0;
  virtual void on_end(const ended_line& ended) = 0;
};

/// Carries messages of bytes between processes, over TCP and perhaps TLS. Each line keeps their
/// order. On the wire a message is its length, in 64 bits, and its bytes. An empty one is a
/// heartbeat, and the first is the greeting.
///
/// Its thread does no other work and sends the heartbeats, so a busy process is never silent. It is
/// built on Asio, since CAF's sockets do not let us check whose a certificate is.
class switchboard {
public:
  struct settings {
    std::string greeting;
    tls_role role;
    std::optional<tls_files> tls;
    /// For an open line. Only time in which this process runs counts.
    std::optional<std::chrono::seconds> silence_max;
  };

  /// `listener` must outlive it.
  switchboard(settings given, line_listener& listener);
  switchboard(const switchboard&) = delete;
  switchboard& operator=(const switchboard&) = delete;
  /// Drops every line, and what has yet to be sent.
  ~switchboard();

  /// The line then opens or ends. Throws `run_error` with the cause if nothing answers there.
  void dial(const endpoint& peer);
  /// Takes one open line at a time, and leaves other callers waiting. Returns the port. Throws
  /// `input_error`.
  std::uint16_t listen(const endpoint& own);
  /// Any thread may call it.
  void send(line_id line, std::string message);

private:
  class implementation;
  std::unique_ptr<implementation> self_;
};

}  // namespace ganglion
