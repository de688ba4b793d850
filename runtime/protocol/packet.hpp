#pragma once

#include <boost/container/small_vector.hpp>

#include <ganglion/detail/routes.hpp>

#include "population/latch.hpp"
#include "population/query.hpp"

namespace ganglion {

/// The last values of a feed.
struct fed_values {
  payload values;  ///< Empty for zeros.
  std::uint64_t stamp = 0;
};

/// What the host has every node do. Each node answers with a reply, in the order of the commands.
namespace host_command {

struct build {};
struct run {
  std::shared_ptr<const ganglion::program> program;
  tick_cursor start;
  std::uint64_t steps = 1;
  accounting_level counts = accounting_level::nothing;
  std::uint64_t steps_after = 0;  ///< That are yet to be ordered. No unit runs ahead beyond them.
  bool is_one_tick = false;
};
struct ask {
  query::any question;
};
struct resume {
  std::uint64_t tick;
  std::map<channel_id, fed_values> feeds;
};
/// A total exchange, which takes one tick. See `host::update_mirror`.
struct update_mirror {
  projection_id mirror;
  bool is_traffic;
};

/// Report the traffic so far, and any events that are left.
struct tally {};

/// Record these events from now on. It is given while nothing else is under way.
struct record {
  bool fires = false;
  bool hops = false;
  bool work = false;

  bool operator==(const record&) const = default;
};

using any = std::variant<build, run, ask, resume, update_mirror, tally, record>;

}  // namespace host_command

using position_list = std::shared_ptr<const std::vector<std::uint32_t>>;

namespace content {

/// Values of an output, from one PE. Empty if its units had a turn and were silent.
struct posting {
  channel_id channel;
  std::uint32_t count = 0;
  payload values;           ///< Lane after lane.
  position_list positions;  ///< Among those that the reader takes from this PE. Null for all.
  std::uint64_t stamp = 0;
  std::shared_ptr<const std::vector<std::uint64_t>> stamps;  ///< If set, one for each value.
};
/// Under the free clock: all of an output's values from one PE. It makes the one before it useless.
struct latest : posting {
  bool is_last = false;
};
/// A feed's packets for an epoch, the first of which starts at the packet's tick. They
/// travel as one train, and count as a packet each.
struct fed {
  channel_id channel;
  payload values;  ///< Step after step.
  std::uint64_t steps;
  std::uint64_t ticks_per_step;
};
/// A reduction on its way up its tree.
struct partial {
  channel_id channel;
  payload values;
  std::uint64_t stamp;
  bool is_watched;
};
/// A reduction's result.
struct reduced {
  channel_id channel;
  payload values;
  std::uint64_t stamp;
};
/// Of the connections between two PEs: for each unit of the receiver, those of each of the sender.
struct weights {
  channel_id channel;  ///< What the receiver's units read over them.
  payload values;
};

struct subscription {
  channel_id channel;
  position_list positions;  ///< In the publisher's population. Null for all.
};
struct subscribed {};
struct commanded {
  std::uint64_t serial;
  std::shared_ptr<const host_command::any> command;
};
struct replied {
  std::uint64_t serial;
  std::shared_ptr<reply> result;  ///< It has one receiver, which takes it apart.
};

/// Under the free clock, the running minimum of a subtree, and its events.
struct progress {
  std::uint64_t serial;  ///< Of the command.
  std::uint64_t steps;   ///< That all its units have had.
  std::uint64_t tick;    ///< All its events before this one have been sent.
  std::shared_ptr<reply> events;
};
/// The running minimum of the whole machine, on its way back.
struct least_step {
  std::uint64_t serial;
  std::uint64_t steps;
};
/// Ends a free run early.
struct halt {
  std::uint64_t serial;
};
/// Between neighbours: asks for word that all before it on the link has been taken, or gives it.
struct credit {
  bool is_request;
};

using any = std::variant<posting, latest, fed, partial, reduced, weights, subscription, subscribed,
                         commanded, replied, progress, least_step, halt, credit>;

}  // namespace content

/// Disjoint ranges of nodes. A broadcast is one range, and splits as it travels.
using destinations = boost::container::small_vector<node_range, 2>;

/// How far a packet has come along a path of slot routing.
struct slot_ride {
  path_id path{};
  std::uint16_t hops_left = 0;
  bool is_backward = false;
  bool is_set = false;  ///< Otherwise the packet takes the machine's routes.
};

// NOLINTNEXTLINE(bugprone-exception-escape): moving a small_vector of ranges cannot throw
struct packet {
  node_id source;
  destinations targets;
  std::uint64_t tick = 0;
  bool is_traffic = false;
  content::any content;
  slot_ride ride;
};

/// What a packet, or a train of them, puts on a link.
struct packet_load {
  channel_id channel{};
  std::size_t bytes = 0;  ///< Of each packet, with its header.
  std::uint64_t packets = 1;
  std::uint64_t ticks_apart = 0;
};

packet_load load_of(const packet& item);

/// Packets that cross one link in one CAF message, in the order in which they were sent.
using packet_batch = std::vector<packet>;

inline destinations to_node(node_id node) {
  return {node_range::only(node)};
}

inline destinations to_nodes(const std::vector<node_range>& ranges) {
  return {ranges.begin(), ranges.end()};
}

}  // namespace ganglion
