#pragma once

// What the nodes of a machine did, without the time that it took.

#include <variant>

#include <ganglion/detail/routes.hpp>

namespace ganglion {

/// Tells the packets that a node waits for from others. Its meaning is the caller's.
struct packet_tag {
  std::uint64_t moment = 0;
  std::uint32_t kind = 0;

  auto operator<=>(const packet_tag&) const = default;
};

namespace job {

struct compute {
  std::uint64_t operations = 0;  ///< Multiply-adds.
  std::uint64_t updates = 0;     ///< Of units, in each lane.
  std::uint64_t tick = 0;        ///< Draws its jitter.
};

/// One packet, which is copied along the routes. A copy for the sender itself costs nothing.
struct send {
  std::vector<node_range> targets;
  std::uint64_t bytes = 0;
  packet_tag tag;
};

/// One packet along a fixed path. All that share a `pass` travel together in one time quantum,
/// which begins when the last is ready and the pass before has ended. Each slot is as long as the
/// largest of them takes over a link, and they all arrive at the end.
struct send_in_slots {
  std::vector<node_id> path;
  std::uint64_t bytes = 0;
  packet_tag tag;
  std::uint32_t pass = 0;  ///< Among those of the tag's moment.
  std::uint32_t time_quantum = 0;
};

/// Waits until so many packets with this tag have come. They may have come before.
struct receive {
  packet_tag tag;
  std::size_t count = 1;
};

/// Sends a packet once others have come, and meanwhile holds nothing up. Controllers do it too.
struct combine {
  receive parts;
  send result;
};

using any = std::variant<compute, send, send_in_slots, receive, combine>;

}  // namespace job

struct node_job {
  node_id node;
  job::any job;
};

/// One step of a run. Its tags are its own.
struct workload {
  std::vector<job::send> from_host;
  std::vector<node_job> jobs;  ///< Each node does its own in this order.
};

}  // namespace ganglion
