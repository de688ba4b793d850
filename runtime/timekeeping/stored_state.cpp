#include "timekeeping/stored_state.hpp"

#include <boost/interprocess/streams/bufferstream.hpp>
#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/deque.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

#include "protocol/serialiser.hpp"

// These lists are a part of the checkpoint's format. Unlike messages, they spell out every field,
// so that no padding and no layout of a struct comes into a file.

namespace cereal {

namespace {

using stored_output = PortableBinaryOutputArchive;
using stored_input = PortableBinaryInputArchive;

}  // namespace

void epilogue(stored_input& io, const SizeTag<size_type&>& count) {
  require_within_message(io, count);
}

void save(stored_output& io, const ganglion::picoseconds& time) {
  io(static_cast<std::uint64_t>(time), static_cast<std::uint64_t>(time >> 64U));
}

void load(stored_input& io, ganglion::picoseconds& time) {
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  io(low, high);
  time = ganglion::picoseconds{high} << 64U | low;
}

void save(stored_output& io, const ganglion::payload& values) {
  io(std::vector(values.bytes().begin(), values.bytes().end()));
}

void load(stored_input& io, ganglion::payload& values) {
  std::vector<std::byte> bytes;
  io(bytes);
  values = ganglion::payload::copy_of(bytes);
}

// Of the machine.
GANGLION_FIELDS(node_range, first, end)
GANGLION_FIELDS(job::compute, operations, updates, tick)
GANGLION_FIELDS(machine_state::event, time, serial, node, copy)
GANGLION_FIELDS(machine_state::packet_copy, next, first_targets, other_targets, bytes, ticket, link,
                follower, holder, copies_waiting, virtual_channel, doing)
GANGLION_FIELDS(machine_state::queue, first, last)
GANGLION_FIELDS(machine_state::buffer, held, waiting)
GANGLION_FIELDS(machine_state::link_state, free_at, packets, bytes, crossing, buffers)
GANGLION_FIELDS(machine_state::node_state, busy_until, sending_until, computing, sending, leaving,
                copies_blocked, is_wake_planned, wakes_when_clear)
GANGLION_FIELDS(machine_state, now, serial, events, copies, free_copies, links, nodes, packets,
                operations, updates, slots)

// Of packets. Only the kinds that travel in simulated time have a number here.
template <class Archive>
void serialize(Archive& io, ganglion::content::posting& posting) {
  auto positions = posting.positions ? *posting.positions : std::vector<std::uint32_t>();
  // A count leaves two bits free, which format 3 had as 0.
  constexpr unsigned count_bits = 30;
  static_assert(ganglion::units_max < 1U << count_bits);
  std::uint32_t coded = posting.count | static_cast<std::uint32_t>(posting.coding) << count_bits;
  io(posting.channel, coded, posting.values, positions, posting.stamp);
  posting.count = coded % (1U << count_bits);
  posting.coding = static_cast<ganglion::value_coding>(coded >> count_bits);
  if (Archive::is_loading::value && !positions.empty()) {
    posting.positions = std::make_shared<const std::vector<std::uint32_t>>(std::move(positions));
  }
}

GANGLION_FIELDS(content::fed, channel, values, steps, ticks_per_step)
GANGLION_FIELDS(content::partial, channel, values, stamp, is_watched)
GANGLION_FIELDS(content::reduced, channel, values, stamp)
GANGLION_FIELDS(content::least_step, serial, steps)
GANGLION_FIELDS(address_range, layer, first, end)

template <class Archive>
void serialize(Archive& io, ganglion::sent_message& sent) {
  std::vector receivers(sent.receivers.begin(), sent.receivers.end());
  io(sent.tick, sent.sender_id, sent.sequence, sent.sender, sent.type, receivers, sent.value);
  if (Archive::is_loading::value) {
    sent.receivers.assign(receivers.begin(), receivers.end());
  }
}

GANGLION_FIELDS(content::message, sent)
GANGLION_FIELDS(content::spikes, list)
GANGLION_FIELDS(packet_part, source, targets, tick, bytes, content)
GANGLION_FIELDS(onward_targets, controller, targets)
GANGLION_FIELDS(content::leg, parts, onward, round, is_relayed)
GANGLION_FIELDS(slot_ride, path, hops_left, is_backward, is_set)

using timed_content =
    std::variant<ganglion::content::posting, ganglion::content::fed, ganglion::content::partial,
                 ganglion::content::reduced, ganglion::content::least_step,
                 ganglion::content::message, ganglion::content::leg, ganglion::content::spikes>;

void save(stored_output& io, const ganglion::packet& item) {
  timed_content content;
  std::visit(
      [&]<class Kind>(const Kind& held) {
        if constexpr (std::is_assignable_v<timed_content&, Kind>) {
          content = held;
        }
      },
      item.content);
  io(item.source, std::vector(item.targets.begin(), item.targets.end()), item.tick, item.is_traffic,
     content, item.ride);
}

void load(stored_input& io, ganglion::packet& item) {
  std::vector<ganglion::node_range> targets;
  timed_content content;
  io(item.source, targets, item.tick, item.is_traffic, content, item.ride);
  item.targets = ganglion::to_nodes(targets);
  std::visit([&](auto& held) { item.content = std::move(held); }, content);
}

// Of turns.
GANGLION_FIELDS(unit_ref, layer, member)
GANGLION_FIELDS(connection_ends, source, target, input, output, channel)
GANGLION_FIELDS(edit::add, layer, initial)
GANGLION_FIELDS(edit::remove, unit)
GANGLION_FIELDS(edit::connect, ends, weight)
GANGLION_FIELDS(edit::disconnect, ends)
GANGLION_FIELDS(edit_request, requester, tick, change)
GANGLION_FIELDS(fire_event, tick, unit, step, layer, member, time)
GANGLION_FIELDS(divergence, tick, layer, what)
GANGLION_FIELDS(work_done, reading, obeying, updates)

/// Its spikes go to the observers as soon as the turn is back.
template <class Archive>
void serialize(Archive& io, ganglion::firing_record& fired) {
  io(fired.count, fired.events, fired.requests, fired.is_unsettled, fired.diverged, fired.work);
}

GANGLION_FIELDS(turn_outcome, fired, posted, changed, hash)
GANGLION_FIELDS(field_piece, members, row_ends, bytes)
GANGLION_FIELDS(saved_latch, channel, assembled, adopted, stamps, stamps_heard)

// Of the timekeeper.
/// What it says of spikes comes from the plan again.
template <class Archive>
void serialize(Archive& io, ganglion::timing& pace) {
  io(pace.mode, pace.bound, pace.clock);
}

GANGLION_FIELDS(pending_reduction, tick, total, parts_missing)
GANGLION_FIELDS(packet_in_flight, item, steps_before, readers_left, is_news)
GANGLION_FIELDS(packet_pool, packets, free_tickets)
GANGLION_FIELDS(tree_link, neighbour, heard, told)
GANGLION_FIELDS(staleness_sums, reads, total, max)
GANGLION_FIELDS(pe_progress, doing, ended, turn, idle_turns, has_unread_values, seen_from,
                last_turn_tick, inbox, feeds_heard, heard_by_tick, first_incomplete_tick,
                steps_heard, last_posted, outcome, reads, learning, began_at, sent_at, learnt_at)
GANGLION_FIELDS(step_in_progress, pes_ended, pes_asleep, fired, hash, postings_on_the_way, watched,
                feeds, kept)
GANGLION_FIELDS(timed_call, steps_before, steps, counts)
GANGLION_FIELDS(turn, layer, process)
GANGLION_FIELDS(plan_outline, phases, fed, watched, is_hashed)
GANGLION_FIELDS(call_progress, call, outline, timing, first_step, first_tick, told, released, fed,
                most_begun, most_ended, is_exact, waits_for_host, has_rested, is_lead_unmeasured,
                meeting, late_postings, postings, news, resting_hash, pes, ready, steps, bound_tree,
                reductions, requests, mail)
GANGLION_FIELDS(controller_progress, open_tick, is_held_over, coming, has_news)
GANGLION_FIELDS(mail_progress, open_tick, turns_open, packets_out, waits_for_alarm, alarms,
                restless, controllers)

// Of the nodes.
GANGLION_FIELDS(packet_at_controller, source, is_from_below, is_new, parts, targets)
GANGLION_FIELDS(saved_node, latches, variables, held, has_heard_from_below)

}  // namespace cereal

namespace ganglion {

namespace {

template <class... Parts>
std::vector<std::byte> pack(const Parts&... parts) {
  std::ostringstream stream;
  cereal::stored_output io(stream, cereal::stored_output::Options::LittleEndian());
  io(parts...);
  const auto bytes = std::as_bytes(std::span(stream.view()));
  return {bytes.begin(), bytes.end()};
}

/// Calls `read(archive, stream)`.
template <class Read>
void unpack(std::span<const std::byte> bytes, const std::string& owner, Read read) try {
  boost::interprocess::ibufferstream stream(reinterpret_cast<const char*>(bytes.data()),
                                            bytes.size());
  cereal::bounded_input<cereal::stored_input> io(stream, bytes.size());
  read(io, stream);
} catch (const cereal::Exception&) {
  throw input_error("the state of its " + owner + " is ill-formed");
}

}  // namespace

std::vector<std::byte> pack_clock_state(const clock_state& state) {
  const auto& [machine, staleness, call, latches, mail] = state;
  return pack(machine, staleness, call, latches, mail);
}

clock_state unpack_clock_state(std::span<const std::byte> bytes) {
  clock_state state;
  unpack(bytes, "simulated clock", [&](auto& io, std::istream& stream) {
    io(state.machine, state.staleness, state.call, state.latches);
    if (stream.peek() != EOF) {
      io(state.mail);
    }
  });
  return state;
}

std::vector<std::byte> pack_nodes(const saved_nodes& nodes) {
  return pack(nodes);
}

saved_nodes unpack_nodes(std::span<const std::byte> bytes) {
  saved_nodes nodes;
  unpack(bytes, "controllers", [&](auto& io, std::istream& /*stream*/) { io(nodes); });
  return nodes;
}

}  // namespace ganglion
