#pragma once

#include <boost/container/small_vector.hpp>

#include <ganglion/detail/routes.hpp>
#include <ganglion/detail/slot_table.hpp>

#include "protocol/commands.hpp"
#include "protocol/reply.hpp"

namespace ganglion {

using position_list = std::shared_ptr<const std::vector<std::uint32_t>>;

struct packet_part;

/// The targets that a packet is to reach by way of one controller.
struct onward_targets {
  node_id controller;
  std::vector<node_range> targets;
};

/// How many packets each node has been sent. Those that have none are left out.
using packet_counts = std::map<node_id, std::uint64_t>;

/// How a posting holds its values. Places count lane after lane, in 32 bits, and others are 0.
enum class value_coding : std::uint8_t {
  all,
  spikes,  ///< The places of those that are 1.
  events   ///< The places of some, and then their floats.
};

namespace content {

/// Values of an output, from one PE. Empty if its units had a turn and were silent.
struct posting {
  channel_id channel;
  std::uint32_t count = 0;
  payload values;           ///< Lane after lane.
  position_list positions;  ///< Among those that the reader takes from this PE. Null for all.
  std::uint64_t stamp = 0;
  std::shared_ptr<const std::vector<std::uint64_t>> stamps;  ///< If set, one for each value.
  value_coding coding = value_coding::all;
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

struct message {
  std::shared_ptr<const sent_message> sent;
};

/// Outputs or messages where controllers see them. The packet goes to the PEs that it reaches
/// without passing a controller, and to the first controller on each other route.
struct leg {
  std::shared_ptr<const std::vector<packet_part>> parts;
  std::shared_ptr<const std::vector<onward_targets>> onward;  ///< By rising controller.
  std::uint32_t round = 0;                                    ///< See `packet_counter`.
  bool is_relayed = false;  ///< A controller has only passed it on, so it is no new packet.
};

/// What the nodes of a subtree have sent in one round.
struct sent_count {
  struct sums {
    packet_counts packets;
    std::vector<logged_job> jobs;  ///< The controllers'.
  };

  std::uint32_t round = 0;
  bool is_of_traffic = false;
  bool is_holding = false;      ///< A controller has a packet that it may yet release.
  std::shared_ptr<sums> total;  ///< It has one receiver, which takes it apart.
};

/// What each node is to expect: a controller in one round, and a PE in the whole tick.
struct due_count {
  std::uint32_t round = 0;
  bool is_of_traffic = false;
  bool is_holding = false;
  std::shared_ptr<const packet_counts> packets;

  std::uint64_t at(node_id node) const {
    const auto found = packets->find(node);
    return found != packets->end() ? found->second : 0;
  }
};

/// Of one PE's neurons, since the PEs last met.
struct spikes {
  payload list;  ///< Of `spike`.
};

/// Asks for the spikes of these neurons, which rise.
struct spike_subscription {
  std::shared_ptr<const std::vector<unit_id>> sources;
};

struct subscription {
  channel_id channel;
  position_list positions;  ///< Among the publisher's units. Null for all.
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
/// The running minimum of the whole machine, on its way back. Under the simulated clock, that of
/// all the units on the sender's side of a link.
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

}  // namespace content

/// One PE's outputs, or one message, within a packet that controllers see.
struct packet_part {
  node_id source{};
  std::vector<node_range> targets;
  std::uint64_t tick = 0;
  std::uint64_t bytes = 0;  ///< Without a header.
  std::variant<content::posting, content::message> content;
};

using packet_content = std::variant<
    // Traffic, between units.
    content::posting, content::latest, content::fed, content::partial, content::reduced,
    content::weights, content::message, content::leg, content::spikes,
    // Control, between PEs.
    content::subscription, content::subscribed, content::progress, content::least_step,
    content::credit, content::sent_count, content::due_count, content::spike_subscription,
    // Control, to and from the host.
    content::commanded, content::replied, content::halt>;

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
  packet_content content;
  slot_ride ride;
};

/// What a packet, or a train of them, puts on a link.
struct packet_load {
  channel_id channel{};
  std::size_t bytes = 0;  ///< Of each packet, with its header.
  std::uint64_t packets = 1;
  std::uint64_t ticks_apart = 0;
  std::optional<unit_ref> sender;  ///< Of a message.
};

packet_load load_of(const packet& item);
/// With one header, and where there are several parts a shorter one for each.
std::size_t bytes_of(std::span<const packet_part> parts);

inline bool has_message(std::span<const packet_part> parts) {
  return std::ranges::any_of(parts, [](const packet_part& part) {
    return std::holds_alternative<content::message>(part.content);
  });
}

inline bool is_relayed(const packet& item) {
  const auto* stage = std::get_if<content::leg>(&item.content);
  return stage != nullptr && stage->is_relayed;
}

/// Whether it may come or not, so that its receivers must be told how many to expect.
inline bool is_counted_out(const packet& item) {
  return std::holds_alternative<content::message>(item.content) ||
         std::holds_alternative<content::leg>(item.content) ||
         std::holds_alternative<content::spikes>(item.content) ||
         std::holds_alternative<content::spike_subscription>(item.content);
}

/// Packets that cross one link in one CAF message, in the order in which they were sent.
using packet_batch = std::vector<packet>;

inline std::span<const node_range> span_of(const destinations& targets) {
  return {targets.data(), targets.size()};
}

inline destinations to_node(node_id node) {
  return {node_range::only(node)};
}

inline destinations to_nodes(const std::vector<node_range>& ranges) {
  return {ranges.begin(), ranges.end()};
}

}  // namespace ganglion
