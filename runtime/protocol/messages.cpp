#include "protocol/messages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include <ganglion/detail/overloaded.hpp>

#include "protocol/serialiser.hpp"

namespace ganglion {

namespace codec {

/// Nodes need only the size.
template <>
struct rule<element_type> {
  static void apply(auto& io, element_type& element) { transfer(io, element.size); }
};

template <>
struct rule<payload> {
  static void apply(auto& io, payload& bytes) {
    if (const std::size_t size = io.count(bytes.size()); io.is_reading && size > 0) {
      bytes = payload(size);
    }
    io.copy(bytes.data(), bytes.size());
  }
};

template <>
struct rule<setting> {
  using entries = std::vector<std::pair<std::string, setting>>;
  using contents =
      std::variant<entries, std::vector<setting>, bool, std::int64_t, double, std::string>;

  static void apply(writer& io, setting& value);
  static void apply(reader& io, setting& value);
};

// Of a net's description.
GANGLION_FIELDS(pattern::edges, list);
GANGLION_FIELDS(site_description, name, type, into, weight, keys);
GANGLION_FIELDS(added_unit, id, initial);
GANGLION_FIELDS(layer, name, unit_type, size, keys, initial, cols, sites, added, removed, node);
GANGLION_FIELDS(channel::output, layer, field);
GANGLION_FIELDS(channel::feed, name, element, width, per_lane);
GANGLION_FIELDS(channel::reduction, source, type);
GANGLION_FIELDS(projection, source, target, input, pattern, weights, sources, targets, shared_as,
                owns_weights, is_added, cuts);
GANGLION_FIELDS(topology_table::node, neighbours, routes, has_failed);
GANGLION_FIELDS(topology_table, name, pe_count, host_node, nodes);
GANGLION_FIELDS(slot_path, start, nodes);
GANGLION_FIELDS(placement_plan, owners, slot_paths, grain, seed, first_newborn, jobs);
GANGLION_FIELDS(worker_config, process, process_count, memory_bytes, layers, channels, projections,
                lanes_max, declarations, machine, settled);

// Of commands.
GANGLION_FIELDS(turn_program, layer, processes, sites, sites_heard, posted, reduced, is_trial);
GANGLION_FIELDS(phase_program, turns, units, ticks, spans);
GANGLION_FIELDS(program, phases, kind, timing, ticks_per_step, feeds, state_hash, traits, may_wake,
                may_edit);
GANGLION_FIELDS(field_values, element, row_starts, bytes, origin);
GANGLION_FIELDS(query::assign, field, values);
GANGLION_FIELDS(query::retire, units);
GANGLION_FIELDS(fed_values, values, stamp);
GANGLION_FIELDS(host_command::run, program, start, steps, counts, steps_after, is_one_tick);
GANGLION_FIELDS(host_command::ask, question);
GANGLION_FIELDS(host_command::resume, tick, feeds);

// Of replies.
GANGLION_FIELDS(connection_ends, source, target, input, output, channel);
GANGLION_FIELDS(edit::add, layer, initial);
GANGLION_FIELDS(edit::connect, ends, weight);
GANGLION_FIELDS(edit::disconnect, ends);
GANGLION_FIELDS(edit_request, requester, tick, change);
GANGLION_FIELDS(field_piece, members, row_ends, bytes);
GANGLION_FIELDS(divergence, tick, layer, what);
GANGLION_FIELDS(unit_wait, unit, description);
GANGLION_FIELDS(job::send, targets, bytes, tag);
GANGLION_FIELDS(job::send_in_slots, path, bytes, tag, pass, time_quantum);
GANGLION_FIELDS(job::combine, parts, result);
GANGLION_FIELDS(node_job, node, job);

template <>
struct rule<logged_job> {
  static void apply(auto& io, logged_job& done) {
    transfer(io, static_cast<node_job&>(done), done.tick);
  }
};

GANGLION_FIELDS(reply, hash, packets, addressed, delivered, spawned, tick_reached, is_unsettled,
                steps, pieces, waits, requests, marks, fires, hops, work, links, jobs, diverged);
GANGLION_FIELDS(stall_report, failures, waits);

// Of packets.
GANGLION_FIELDS(content::posting, channel, count, values, positions, stamp, stamps);

template <>
struct rule<content::latest> {
  static void apply(auto& io, content::latest& values) {
    transfer(io, static_cast<content::posting&>(values), values.is_last);
  }
};

GANGLION_FIELDS(content::fed, channel, values, steps, ticks_per_step);
GANGLION_FIELDS(content::partial, channel, values, stamp, is_watched);
GANGLION_FIELDS(content::reduced, channel, values, stamp);
GANGLION_FIELDS(content::weights, channel, values);
GANGLION_FIELDS(content::subscription, channel, positions);
GANGLION_FIELDS(content::commanded, serial, command);
GANGLION_FIELDS(content::replied, serial, result);
GANGLION_FIELDS(content::progress, serial, steps, tick, events);
GANGLION_FIELDS(packet, source, targets, tick, is_traffic, content, ride);

void rule<setting>::apply(writer& io, setting& value) {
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
  transfer(io, held, value.carried_file());
}

// Each is marked as foreign, so no unit type can open a path that a peer has named.
void rule<setting>::apply(reader& io, setting& value) {
  static const auto peer =
      std::make_shared<const setting_source>(setting_source{"the host", {}, true});
  contents held;
  std::shared_ptr<const std::string> file;
  transfer(io, held, file);
  value = std::visit(
      overloaded{[](entries& all) {
                   setting table;
                   for (auto& entry : all) {
                     table.set(entry.first, std::move(entry.second));
                   }
                   return table;
                 },
                 [](std::vector<setting>& items) { return setting::list(std::move(items)); },
                 [](auto& scalar) { return setting(scalar); }},
      held);
  value.set_origin({peer});
  value.carry_file(std::move(file));
}

}  // namespace codec

namespace {

template <class Body>
std::string encode_with(envelope head, const Body& body) {
  std::string message = encode(head);
  codec::writer io(message);
  codec::transfer(io, body);
  return message;
}

template <class Body>
Body body_of(std::string_view message) {
  codec::reader io(text_of(message));
  Body body;
  codec::transfer(io, body);
  codec::reader::require(io.rest().empty());
  return body;
}

}  // namespace

std::string encode(envelope head, std::string_view text) {
  return std::string(reinterpret_cast<const char*>(&head), sizeof(head)).append(text);
}

std::string encode(envelope head, const packet_batch& packets) {
  return encode_with(head, packets);
}

std::string encode(envelope head, const worker_config& given) {
  return encode_with(head, given);
}

std::string encode(envelope head, const stall_report& found) {
  return encode_with(head, found);
}

envelope envelope_of(std::string_view message) {
  envelope head;
  codec::reader(message).copy(&head, sizeof(head));
  return head;
}

std::string_view text_of(std::string_view message) {
  codec::reader::require(message.size() >= sizeof(envelope));
  return message.substr(sizeof(envelope));
}

packet_batch batch_of(std::string_view message) {
  return body_of<packet_batch>(message);
}

worker_config config_of(std::string_view message) {
  return body_of<worker_config>(message);
}

stall_report stall_report_of(std::string_view message) {
  return body_of<stall_report>(message);
}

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
