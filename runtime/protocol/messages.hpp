#pragma once

#include "protocol/packet.hpp"
#include "protocol/worker_config.hpp"

// What a host and its workers say to each other. Each message is an envelope and a body.

namespace ganglion {

/// Raise it with any change to a message, or to a type that one carries.
constexpr int protocol_version = 7;

enum class message_kind : std::uint32_t {
  packets,  ///< For a node. The host passes on, unread, those for a worker.
  config,   ///< Starts the run.
  edits,
  probe,  ///< Asks for a `stall_report`, as soon as none of the worker's actors can move.
  stall_report,
  refusal,  ///< Why the worker cannot go on, as text.
};

struct envelope {
  message_kind kind{};
  /// The config and each round of edits start the next. Packets wait until theirs has begun.
  std::uint32_t generation = 0;
  // For packets.
  std::uint32_t process = 0;
  node_id node{};
};

/// `Body` is the type that goes with a `message_kind`.
template <class Body>
std::string encode(envelope head, const Body& body);

// These throw `run_error` if the message is ill-formed.
envelope envelope_of(std::string_view message);
template <class Body>
Body body_of(std::string_view message);

/// What each side says first. They go on only if both say the same.
std::string greeting_of(const registry& types);

}  // namespace ganglion
