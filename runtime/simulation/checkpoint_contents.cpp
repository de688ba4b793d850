#include "simulation/checkpoint_contents.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <bit>

#include <ganglion/detail/overloaded.hpp>

#include "simulation/checkpoint_identity.hpp"

namespace ganglion {

namespace {

using json = nlohmann::json;

constexpr std::size_t nesting_max = 64;

void require_sound(bool holds, std::string_view part) {
  if (!holds) {
    throw input_error(fmt::format("its header is ill-formed: {}", part));
  }
}

json settings_json(const setting& value) {
  if (value.is_array() && value.names_file()) {
    return stand_in_for_array(value);
  }
  if (value.is_table() || value.is_list()) {
    json whole = value.is_table() ? json::object() : json::array();
    for (const setting& part : value.is_table() ? value.as_table() : value.as_list()) {
      (value.is_table() ? whole[part.name()] : whole.emplace_back()) = settings_json(part);
    }
    return whole;
  }
  if (value.is_number()) {
    return value.is_integer() ? json(value.as_integer()) : json(value.as_any_real());
  }
  return value.is_flag() ? json(value.as_flag()) : json(value.as_text());
}

setting settings_from(const json& value, const setting_origin& origin, std::size_t depth) {
  require_sound(depth <= nesting_max, "settings lie too deep");
  setting result;
  if (value.is_object()) {
    for (const auto& entry : value.items()) {
      const std::string key = origin.key + (depth > 0 ? "." : "") + entry.key();
      result.set(entry.key(), settings_from(entry.value(), {origin.source, 0, key}, depth + 1));
    }
  } else if (value.is_array()) {
    std::vector<setting> items;
    for (const json& item : value) {
      items.push_back(settings_from(item, origin, depth + 1));
    }
    result = setting::list(std::move(items));
  } else if (value.is_number()) {
    result = value.is_number_float() ? setting(value.get<double>()) : value.get<std::int64_t>();
  } else {
    result = value.is_boolean() ? setting(value.get<bool>()) : value.get<std::string>();
  }
  result.set_origin(origin);
  return result;
}

// JSON has no NaN and no infinity, so an edit's floats are given by their bits.
std::uint32_t bits_of(float value) {
  return std::bit_cast<std::uint32_t>(value);
}

float float_from(const json& bits) {
  return std::bit_cast<float>(bits.get<std::uint32_t>());
}

json unit_json(unit_ref unit) {
  return {unit.layer, unit.member};
}

unit_ref unit_from(const json& pair) {
  return {pair.at(0), pair.at(1)};
}

json ends_json(std::string_view verb, const connection_ends& ends) {
  json result{{"edit", verb},
              {"source", unit_json(ends.source)},
              {"target", unit_json(ends.target)},
              {"input", ends.input},
              {"output", ends.output}};
  if (ends.channel) {
    result["channel"] = *ends.channel;
  }
  return result;
}

json edit_json(const edit::any& change) {
  return std::visit(
      overloaded{[](const edit::add& added) {
                   json initial = json::object();
                   for (const auto& [field, value] : added.initial) {
                     initial[field] = bits_of(value);
                   }
                   return json{{"edit", "add"}, {"layer", added.layer}, {"initial", initial}};
                 },
                 [](const edit::remove& removed) {
                   return json{{"edit", "remove"}, {"unit", unit_json(removed.unit)}};
                 },
                 [](const edit::connect& joined) {
                   json result = ends_json("connect", joined.ends);
                   result["weight"] = bits_of(joined.weight);
                   return result;
                 },
                 [](const edit::disconnect& cut) { return ends_json("disconnect", cut.ends); }},
      change);
}

edit::any edit_from(const json& change) {
  const json& verb = change.at("edit");
  if (verb == "add") {
    edit::add added{change.at("layer")};
    for (const auto& entry : change.at("initial").items()) {
      added.initial[entry.key()] = float_from(entry.value());
    }
    return added;
  }
  if (verb == "remove") {
    return edit::remove{unit_from(change.at("unit"))};
  }
  connection_ends ends{unit_from(change.at("source")), unit_from(change.at("target")),
                       change.at("input"), change.at("output")};
  if (change.contains("channel")) {
    ends.channel = change.at("channel").get<channel_id>();
  }
  if (verb == "connect") {
    return edit::connect{ends, float_from(change.at("weight"))};
  }
  require_sound(verb == "disconnect", "an edit is of no known kind");
  return edit::disconnect{ends};
}

class contents_writer {
public:
  checkpoint_contents finish(const json& header) {
    return {header.dump(-1, ' ', false, json::error_handler_t::replace) + "\n", std::move(arrays_)};
  }

  json add(std::span<const std::byte> array) {
    arrays_.emplace_back(array);
    return {std::exchange(end_, end_ + array.size()), array.size()};
  }

  json add(const file_extent& array) {
    arrays_.emplace_back(array);
    return {std::exchange(end_, end_ + array.size), array.size};
  }

  json add(const memo_entries& entries) {
    json result = json::object();
    for (const auto& [name, bytes] : entries) {
      result[name] = add(bytes);
    }
    return result;
  }

  template <class Values>
  json add_field(element_type element, const std::vector<std::size_t>& starts,
                 const Values& values) {
    json result{{"value_bytes", element.size}, {"values", add(values)}};
    const std::size_t length = starts.size() > 1 ? starts[1] : 0;
    const auto is_uneven = [&](std::size_t start, std::size_t end) {
      return end - start != length;
    };
    if (length == 0 || std::ranges::adjacent_find(starts, is_uneven) != starts.end()) {
      result["row_starts"] = add(std::as_bytes(std::span(starts)));
    } else {
      result["row_length"] = length;
    }
    return result;
  }

private:
  decltype(checkpoint_contents::arrays) arrays_;
  std::size_t end_ = 0;
};

class contents_reader {
public:
  explicit contents_reader(file_extent arrays) : arrays_(std::move(arrays)) {}

  std::vector<std::byte> bytes(const json& place) const { return extent(place).read(); }

  memo_entries entries(const json& places) const {
    memo_entries result;
    for (const auto& entry : places.items()) {
      result[entry.key()] = bytes(entry.value());
    }
    return result;
  }

  filed_field field(const json& entry) const {
    const element_type element{entry.at("value_bytes")};
    const file_extent values = extent(entry.at("values"));
    require_sound(element.size > 0, "a value has no bytes");
    std::vector<std::size_t> starts{0};
    if (entry.contains("row_starts")) {
      const auto stored = bytes(entry.at("row_starts"));
      starts.resize(stored.size() / sizeof(std::size_t));
      const auto room = std::as_writable_bytes(std::span(starts));
      std::copy_n(stored.begin(), room.size(), room.begin());
    } else {
      const std::size_t length = entry.at("row_length");
      require_sound(length > 0, "a row has no values");
      for (std::size_t rows = values.size / element.size / length; rows > 0; --rows) {
        starts.push_back(starts.back() + length);
      }
    }
    require_sound(!starts.empty() && starts.front() == 0 && std::ranges::is_sorted(starts) &&
                      values.size % element.size == 0 &&
                      starts.back() == values.size / element.size,
                  "a field's rows do not cover its values");
    return {element, std::move(starts), values};
  }

private:
  file_extent extent(const json& place) const {
    const std::size_t start = place.at(0);
    const std::size_t size = place.at(1);
    require_sound(start <= arrays_.size && size <= arrays_.size - start, "an array lies outside");
    return arrays_.part(start, size);
  }

  file_extent arrays_;
};

json net_json(const snapshot& net, contents_writer& arrays) {
  json result{{"steps", net.steps},     {"micro_steps", net.micro_steps},
              {"ticks", net.ticks},     {"shakes", net.shakes},
              {"lanes", net.lanes},     {"lead_max", net.lead_max},
              {"edits", json::array()}, {"layers", json::array()},
              {"feeds", json::array()}};
  std::ranges::transform(net.edits, std::back_inserter(result["edits"]), edit_json);
  for (const auto& fields : net.layers) {
    json& layer = result["layers"].emplace_back(json::object());
    for (const auto& [name, values] : fields) {
      const auto filed = net.filed.find({result["layers"].size() - 1, name});
      layer[name] = filed != net.filed.end()
                        ? arrays.add_field(filed->second->element(), filed->second->row_starts(),
                                           filed->second->values())
                        : arrays.add_field(values.element, values.row_starts, values.bytes);
    }
  }
  for (const snapshot::fed_values& feed : net.feeds) {
    result["feeds"].push_back(
        {{"channel", feed.channel}, {"stamp", feed.stamp}, {"values", arrays.add(feed.bytes)}});
  }
  if (net.bound) {
    result["bound"] = *net.bound;
  }
  if (net.clock) {
    result["clock"] = {{"machine_hash", net.clock->machine_hash},
                       {"is_under_way", net.clock->is_under_way},
                       {"state", arrays.add(net.clock->state)}};
  }
  if (net.synaptic_events > 0 || net.late_spikes > 0) {
    result["synaptic_events"] = net.synaptic_events;
    result["late_spikes"] = net.late_spikes;
  }
  if (net.controllers) {
    result["controllers"] = {{"machine_hash", net.controllers->machine_hash},
                             {"changes_results", net.controllers->changes_results},
                             {"state", arrays.add(net.controllers->state)}};
  }
  return result;
}

snapshot net_from(const json& net, const contents_reader& arrays, std::size_t held_bytes_max) {
  snapshot result{net.at("steps"), net.at("micro_steps"), net.at("ticks"), net.at("shakes"),
                  net.at("lanes")};
  result.lead_max = net.at("lead_max");
  std::ranges::transform(net.at("edits"), std::back_inserter(result.edits), edit_from);
  for (const json& layer : net.at("layers")) {
    auto& fields = result.layers.emplace_back();
    for (const auto& entry : layer.items()) {
      filed_field stored = arrays.field(entry.value());
      field_values& held = fields[entry.key()];
      if (stored.values().size <= held_bytes_max) {
        held = stored.read({0, stored.row_starts().size() - 1});
      } else {
        result.filed[{result.layers.size() - 1, entry.key()}] =
            std::make_shared<const filed_field>(std::move(stored));
      }
    }
  }
  for (const json& feed : net.at("feeds")) {
    result.feeds.push_back({feed.at("channel"), arrays.bytes(feed.at("values")), feed.at("stamp")});
  }
  if (net.contains("bound")) {
    result.bound = net.at("bound").get<std::uint32_t>();
  }
  if (net.contains("clock")) {
    const json& clock = net.at("clock");
    result.clock = {clock.at("machine_hash"), clock.at("is_under_way"),
                    arrays.bytes(clock.at("state"))};
  }
  result.synaptic_events = net.value("synaptic_events", std::uint64_t{0});
  result.late_spikes = net.value("late_spikes", std::uint64_t{0});
  if (net.contains("controllers")) {
    const json& controllers = net.at("controllers");
    result.controllers = {controllers.at("machine_hash"), controllers.at("changes_results"),
                          arrays.bytes(controllers.at("state"))};
  }
  return result;
}

json bookmark_json(const bookmark& place, contents_writer& arrays) {
  return {{"first_step", place.first_step},           {"steps", place.steps},
          {"steps_done", place.steps_done},           {"updates", place.updates},
          {"silence_allowed", place.silence_allowed}, {"callbacks", arrays.add(place.callbacks)}};
}

bookmark bookmark_from(const json& place, const contents_reader& arrays) {
  bookmark result{place.at("first_step"),
                  place.at("steps"),
                  place.at("steps_done"),
                  place.at("silence_allowed"),
                  arrays.entries(place.at("callbacks")),
                  place.at("updates")};
  require_sound(result.steps_done <= result.steps, "its place lies past the end");
  return result;
}

checkpoint identity_from(const json& header, const std::string& name) {
  const auto source = std::make_shared<setting_source>(setting_source{name, {}, true});
  require_sound(header.at("experiment").is_object(), "it has no settings");
  checkpoint saved{.experiment = settings_from(header.at("experiment"), {source}, 0),
                   .first_format = header.value("first_format", std::uint64_t{1}),
                   .is_simulated = header.value("is_simulated", false)};
  if (header.contains("files_hash")) {
    saved.files_hash = header.at("files_hash").get<std::uint64_t>();
  }
  return saved;
}

[[noreturn]] void refuse_header(const json::exception& error) {
  throw input_error(fmt::format("its header is ill-formed: {}", error.what()));
}

}  // namespace

checkpoint take_in_identity(std::string_view header, const std::string& name) try {
  return identity_from(json::parse(header), name);
} catch (const json::exception& error) {
  refuse_header(error);
}

checkpoint_contents lay_out(const checkpoint& saved) {
  contents_writer arrays;
  json header{{"experiment", settings_json(saved.experiment)},
              {"first_format", saved.first_format},
              {"is_simulated", saved.is_simulated},
              {"net", net_json(saved.net, arrays)},
              {"progress", arrays.add(saved.progress)},
              {"training", arrays.add(saved.training)}};
  if (saved.files_hash) {
    header["files_hash"] = *saved.files_hash;
  }
  if (saved.place) {
    header["place"] = bookmark_json(*saved.place, arrays);
  }
  if (saved.last_call) {
    header["last_call"] = bookmark_json(*saved.last_call, arrays);
  }
  return arrays.finish(header);
}

checkpoint take_in(std::string_view header, const file_extent& arrays, const std::string& name,
                   std::size_t held_bytes_max) try {
  const json whole = json::parse(header);
  const contents_reader reader(arrays);
  checkpoint saved = identity_from(whole, name);
  saved.net = net_from(whole.at("net"), reader, held_bytes_max);
  saved.progress = reader.entries(whole.at("progress"));
  saved.training = reader.entries(whole.at("training"));
  if (whole.contains("place")) {
    saved.place = bookmark_from(whole.at("place"), reader);
  }
  if (whole.contains("last_call")) {
    saved.last_call = bookmark_from(whole.at("last_call"), reader);
  }
  return saved;
} catch (const json::exception& error) {
  refuse_header(error);
}

}  // namespace ganglion
