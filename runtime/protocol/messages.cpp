#include "protocol/messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/interprocess/streams/bufferstream.hpp>
#include <cereal/types/common.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include <bit>
#include <sstream>

#include <ganglion/detail/overloaded.hpp>

#include "protocol/plain_values.hpp"
#include "protocol/saved_node.hpp"

namespace cereal {

using ganglion::setting;

/// Nodes need only the size.
template <class Archive>
void serialize(Archive& io, ganglion::element_type& element) {
  io(element.size);
}

void save(BinaryOutputArchive& io, const ganglion::payload& bytes) {
  save_plain_list(io, bytes);
}

void load(BinaryInputArchive& io, ganglion::payload& bytes) {
  size_type size = 0;
  io(make_size_tag(size));
  bytes = ganglion::payload(size);
  io(binary_data(bytes.data(), size));
}

template <class Plain, std::size_t Few>
void save(BinaryOutputArchive& io, const boost::container::small_vector<Plain, Few>& list) {
  save_plain_list(io, list);
}

template <class Plain, std::size_t Few>
void load(BinaryInputArchive& io, boost::container::small_vector<Plain, Few>& list) {
  load_plain_list(io, list);
}

void save(BinaryOutputArchive& io, const setting& value);
void load(BinaryInputArchive& io, setting& value);

// Of a net's description.
GANGLION_FIELDS(pattern::edges, list)
GANGLION_FIELDS(site_description, name, type, into, weight, keys)
GANGLION_FIELDS(background_input, rate, weight, input)
GANGLION_FIELDS(added_unit, id, initial)
GANGLION_FIELDS(layer, name, unit_type, size, keys, initial, cols, sites, added, removed, node,
                background, names)
GANGLION_FIELDS(slice, first, rows, cols, row_step, col_step, members, by_member)
GANGLION_FIELDS(channel::output, layer, field)
GANGLION_FIELDS(channel::feed, name, element, width, per_lane)
GANGLION_FIELDS(channel::reduction, source, type)
GANGLION_FIELDS(projection, source, target, input, pattern, weights, sources, targets, shared_as,
                owns_weights, is_added, cuts, delays, plasticity, input_if_negative)
GANGLION_FIELDS(topology_table::node, neighbours, routes, has_failed, level)
GANGLION_FIELDS(topology_table, name, pe_count, host_node, nodes)
GANGLION_FIELDS(slot_path, start, nodes)
GANGLION_FIELDS(placement_plan, owners, slot_paths)
GANGLION_FIELDS(controller_description, type, keys)
GANGLION_FIELDS(worker_edits, edits, is_restart, places)
GANGLION_FIELDS(worker_config, process, process_count, memory_bytes, layers, channels, projections,
                lanes_max, time_step, declarations, machine, controller, places, grain, seed,
                records_jobs)

// Of commands.
GANGLION_FIELDS(turn_program, layer, processes, sites, sites_heard, posted, reduced, question,
                opens_a_step, may_send)
GANGLION_FIELDS(phase_program, turns, units, ticks, spans)
GANGLION_FIELDS(program, phases, kind, timing, ticks_per_step, feeds, state_hash, traits, may_wake,
                may_edit)
GANGLION_FIELDS(field_values, element, row_starts, bytes, origin)
GANGLION_FIELDS(query::assign, field, values)
GANGLION_FIELDS(query::fill, field, values)
GANGLION_FIELDS(query::retire, units)

template <class Archive>
void serialize(Archive& /*io*/, ganglion::query::copy& /*question*/) {
  throw Exception("memory is lent only within a process");
}

GANGLION_FIELDS(fed_values, values, stamp)
GANGLION_FIELDS(host_command::run, program, start, steps, counts, steps_after, is_one_tick)
GANGLION_FIELDS(host_command::ask, question)
GANGLION_FIELDS(host_command::resume, tick, feeds, forgets_arrivals, delays)

GANGLION_FIELDS(host_command::load_nodes, nodes)

// Of replies.
GANGLION_FIELDS(connection_ends, source, target, input, output, channel)
GANGLION_FIELDS(edit::add, layer, initial)
GANGLION_FIELDS(edit::connect, ends, weight)
GANGLION_FIELDS(edit::disconnect, ends)
GANGLION_FIELDS(edit_request, requester, tick, change)
GANGLION_FIELDS(field_piece, members, row_ends, bytes)
GANGLION_FIELDS(divergence, tick, layer, what)
GANGLION_FIELDS(unit_wait, unit, description, has_messages)
GANGLION_FIELDS(job::send, targets, bytes, tag)
GANGLION_FIELDS(job::send_in_slots, path, bytes, tag, pass, time_quantum)
GANGLION_FIELDS(job::combine, parts, result)

template <class Archive>
void serialize(Archive& io, ganglion::logged_job& done) {
  io(done.node, done.job, done.tick);
}

GANGLION_FIELDS(query_answer, hash, pieces, waits, requests, diverged, spikes, synaptic_events,
                late_spikes, delays)
GANGLION_FIELDS(event_log, marks, fires, hops, work, spikes)
GANGLION_FIELDS(reply, units, events, steps, jobs, is_unsettled, tick_reached, spawned, nodes,
                packets, addressed, delivered, links)
GANGLION_FIELDS(stall_report, failures, waits, batches_sent, batches_heard)

// Of packets.
GANGLION_FIELDS(content::posting, channel, count, values, positions, stamp, stamps, coding)

template <class Archive>
void serialize(Archive& io, ganglion::content::latest& values) {
  io(static_cast<ganglion::content::posting&>(values), values.is_last);
}

GANGLION_FIELDS(content::fed, channel, values, steps, ticks_per_step)
GANGLION_FIELDS(content::partial, channel, values, stamp, is_watched)
GANGLION_FIELDS(content::reduced, channel, values, stamp)
GANGLION_FIELDS(content::weights, channel, values)
GANGLION_FIELDS(sent_message, tick, sender_id, sequence, sender, number, receivers, value)
GANGLION_FIELDS(content::message, sent)
GANGLION_FIELDS(content::spikes, list)
GANGLION_FIELDS(content::spike_subscription, sources)
GANGLION_FIELDS(packet_part, source, targets, tick, bytes, content)
GANGLION_FIELDS(onward_targets, controller, targets)
GANGLION_FIELDS(content::leg, parts, onward, round, is_relayed)
GANGLION_FIELDS(content::sent_count::sums, packets, jobs)
GANGLION_FIELDS(content::sent_count, round, is_of_traffic, is_holding, total)
GANGLION_FIELDS(content::due_count, round, is_of_traffic, is_holding, packets)
GANGLION_FIELDS(saved_latch, channel, assembled, adopted, stamps, stamps_heard)
GANGLION_FIELDS(packet_at_controller, source, is_from_below, is_new, parts, targets)
GANGLION_FIELDS(saved_node, latches, variables, held, has_heard_from_below)
GANGLION_FIELDS(content::subscription, channel, positions)
GANGLION_FIELDS(content::commanded, serial, command)
GANGLION_FIELDS(content::replied, serial, result)
GANGLION_FIELDS(content::progress, serial, steps, tick, events)
GANGLION_FIELDS(packet, source, targets, tick, is_traffic, content, ride)

using entries = std::vector<std::pair<std::string, setting>>;
using contents =
    std::variant<entries, std::vector<setting>, bool, std::int64_t, double, std::string>;

void save(BinaryOutputArchive& io, const setting& value) {
  contents held;
  if (value.is_table()) {
    for (const setting& entry : value.as_table()) {
      std::get<entries>(held).emplace_back(entry.name(), entry);
    }
  } else if (value.is_list()) {
    held = value.as_list();
  } else if (value.is_number()) {
    held = value.is_integer() ? contents(value.as_integer()) : contents(value.as_any_real());
  } else {
    held = value.is_flag() ? contents(value.as_flag()) : contents(value.as_text());
  }
  io(held, value.carried_file());
}

// Each is marked as foreign, so no unit type can open a path that a peer has named.
void load(BinaryInputArchive& io, setting& value) {
  static const auto peer = std::make_shared<const ganglion::setting_source>(
      ganglion::setting_source{"the host", {}, true});
  contents held;
  std::shared_ptr<const std::string> file;
  io(held, file);
  value = std::visit(ganglion::overloaded{[](entries& all) {
                                            setting table;
                                            for (auto& entry : all) {
                                              table.set(entry.first, std::move(entry.second));
                                            }
                                            return table;
                                          },
                                          [](std::vector<setting>& items) {
                                            return setting::list(std::move(items));
                                          },
                                          [](auto& scalar) { return setting(scalar); }},
                     held);
  value.set_origin({peer});
  value.carry_file(std::move(file));
}

}  // namespace cereal

namespace ganglion {

namespace {

void require_well_formed(bool holds) {
  if (!holds) {
    throw run_error("a message from another process is ill-formed");
  }
}

}  // namespace

template <class Body>
std::string encode(envelope head, const Body& body) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive io(bytes);
  io(head, body);
  return std::move(bytes).str();
}

envelope envelope_of(std::string_view message) {
  envelope head;
  require_well_formed(message.copy(reinterpret_cast<char*>(&head), sizeof(head)) == sizeof(head));
  return head;
}

template <class Body>
Body body_of(std::string_view message) {
  boost::interprocess::ibufferstream bytes(message.data(), message.size());
  envelope head;
  Body body;
  try {
    cereal::bounded_input<cereal::BinaryInputArchive> io(bytes, message.size());
    io(head, body);
  } catch (const cereal::Exception&) {
    require_well_formed(false);
  }
  require_well_formed(bytes.peek() == EOF);
  return body;
}

template std::string encode(envelope, const packet_batch&);
template packet_batch body_of(std::string_view);
template std::string encode(envelope, const worker_config&);
template worker_config body_of(std::string_view);
template std::string encode(envelope, const worker_edits&);
template worker_edits body_of(std::string_view);
template std::string encode(envelope, const stall_report&);
template stall_report body_of(std::string_view);
template std::string encode(envelope, const std::string&);
template std::string body_of(std::string_view);

std::string greeting_of(const registry& types) {
  static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
                "both ends take numbers as they lie");
  std::set<std::string> plugins;
  for (const loaded_plugin& each : types.plugins) {
    plugins.insert(fmt::format(" with {} {}", each.name, each.version));
  }
  return fmt::format("{}{}, protocol {}", types.edition, fmt::join(plugins, ""), protocol_version);
}

}  // namespace ganglion
