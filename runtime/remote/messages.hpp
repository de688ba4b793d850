#pragma once

#include "actors/engine.hpp"
#include "remote/charter.hpp"

// What a host and its workers say to each other. Each message is an envelope and a body.

namespace ganglion {

/// Raise it with any change to a message, or to a type that one carries.
constexpr int protocol_version = 3;

enum class message_kind : std::uint32_t {
  parcel,   ///< Packets for a node. The host passes them on, unread, from worker to worker.
  charter,  ///< Starts a generation.
  probe,    ///< Asks for a `standstill`, as soon as none of the worker's actors can move.
  standstill,
  refusal,  ///< Why the worker cannot go on, as text.
};

struct envelope {
  message_kind kind{};
  std::uint32_t generation =
      0;  ///< Edits replace all actors, and what was sent to the old is void.
  // For a parcel.
  std::uint32_t process = 0;
  node_id node{};
};

std::string seal(envelope head, std::string_view text = {});
std::string seal(envelope head, const parcel& packets);
std::string seal(envelope head, const charter& given);
std::string seal(envelope head, const standstill& found);

// Each throws `run_error` if the message is ill-formed.

envelope envelope_of(std::string_view message);
std::string_view text_of(std::string_view message);
parcel parcel_of(std::string_view message);
charter charter_of(std::string_view message);
standstill standstill_of(std::string_view message);

/// What each side says first. They go on only if both say the same.
std::string greeting_of(const registry& types);

}  // namespace ganglion
