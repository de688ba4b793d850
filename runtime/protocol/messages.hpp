#pragma once

#include "actors/engine.hpp"
#include "protocol/worker_config.hpp"

// What a host and its workers say to each other. Each message is an envelope and a body.

namespace ganglion {

/// Raise it with any change to a message, or to a type that one carries.
constexpr int protocol_version = 3;

enum class message_kind : std::uint32_t {
  packets,  ///< Packets for a node. The host passes them on, unread, from worker to worker.
  config,   ///< Starts a generation.
  probe,    ///< Asks for a `stall_report`, as soon as none of the worker's actors can move.
  stall_report,
  refusal,  ///< Why the worker cannot go on, as text.
};

struct envelope {
  message_kind kind{};
  std::uint32_t generation =
      0;  ///< Edits replace all actors, and what was sent to the old is void.
  // For a batch.
  std::uint32_t process = 0;
  node_id node{};
};

std::string encode(envelope head, std::string_view text = {});
std::string encode(envelope head, const packet_batch& packets);
std::string encode(envelope head, const worker_config& given);
std::string encode(envelope head, const stall_report& found);

// Each throws `run_error` if the message is ill-formed.

envelope envelope_of(std::string_view message);
std::string_view text_of(std::string_view message);
packet_batch batch_of(std::string_view message);
worker_config config_of(std::string_view message);
stall_report stall_report_of(std::string_view message);

/// What each side says first. They go on only if both say the same.
std::string greeting_of(const registry& types);

}  // namespace ganglion
