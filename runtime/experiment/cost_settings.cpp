#include "experiment/cost_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/faults.hpp>
#include <ganglion/io/toml.hpp>

#include "preset_files.hpp"

namespace ganglion {

namespace {

constexpr real_rule bandwidths{.min = 1e-30};

/// Keeps `price` if the key is absent. `parameters::real` would round it to a float.
void read_price(parameters& keys, std::string_view name, std::string_view help, double& price,
                const real_rule& rule = {.min = 0}) {
  if (const setting* given = keys.optional(name, help, describe(rule), "the preset's, or free")) {
    price = given->as_real(rule);
  } else if (std::isfinite(price)) {
    keys.assume(name, price);
  }
}

void read_link_prices(parameters& keys, link_costs& prices) {
  read_price(keys, "bandwidth", "bytes a second, in each direction of a link", prices.bandwidth,
             bandwidths);
  read_price(keys, "latency", "seconds from a link's being free again to the arrival",
             prices.latency);
}

drawn_slowdown read_slowdown_law(const setting& given) {
  const std::vector<std::string> shapes{"uniform", "normal", "lognormal"};
  if (given.as_table().size() != 1) {
    given.refuse("give one of uniform = [a, b], normal = [mean, sd] and lognormal = [mu, sigma]");
  }
  const setting& pair = given.as_table().front();
  const auto found = std::ranges::find(shapes, pair.name());
  if (found == shapes.end()) {
    pair.refuse("unknown distribution; " + suggest(pair.name(), shapes));
  }
  if (!pair.is_list() || pair.as_list().size() != 2) {
    pair.expected("a list of two numbers");
  }
  const auto kind = id_at<drawn_slowdown::shape>(found - shapes.begin());
  const double first = pair.as_list()[0].as_real(kind == drawn_slowdown::shape::lognormal
                                                     ? real_rule{.min = -20, .max = 20}
                                                     : real_rule{.above = 0});
  return {kind, first,
          pair.as_list()[1].as_real({.min = kind == drawn_slowdown::shape::uniform ? first : 0})};
}

/// `nodes` may be null.
void read_slowdown(parameters& keys, costs& prices, const topology* nodes) {
  const setting* given = keys.optional("slowdown", "a factor on a PE's times",
                                       "a number above 0, a list with one for each PE, or a "
                                       "distribution such as { uniform = [1, 2] }",
                                       "1");
  if (given == nullptr) {
    keys.assume("slowdown");
  } else if (given->is_table()) {
    prices.slowdown = read_slowdown_law(*given);
  } else if (given->is_list()) {
    std::vector<double> factors;
    for (const setting& factor : given->as_list()) {
      factors.push_back(factor.as_real({.above = 0}));
    }
    if (nodes != nullptr && factors.size() != nodes->pe_count()) {
      given->refuse(fmt::format("it lists {}, but this {} has {}; give one for each",
                                counted(factors.size(), "factor"), nodes->name(),
                                counted(nodes->pe_count(), "PE")));
    }
    prices.slowdown = std::move(factors);
  } else {
    prices.slowdown = given->as_real({.above = 0});
  }
}

single_link read_single_link(parameters& keys, const topology* nodes) {
  const setting* ends = keys.required("nodes", "its ends", "a pair of nodes, such as [0, 1]");
  const setting* bandwidth = keys.optional("bandwidth", "its own", describe(bandwidths));
  const setting* latency = keys.optional("latency", "its own", describe(real_rule{.min = 0}));
  keys.finish();
  if (!ends->is_list() || ends->as_list().size() != 2) {
    ends->expected("a pair of nodes, such as [0, 1]");
  }
  const auto end = [&](std::size_t index) {
    return id_at<node_id>(ends->as_list()[index].as_integer({.min = 0, .max = 2 * pes_max}));
  };
  const single_link own{
      end(0), end(1),
      bandwidth != nullptr ? std::optional(bandwidth->as_real(bandwidths)) : std::nullopt,
      latency != nullptr ? std::optional(latency->as_real({.min = 0})) : std::nullopt};
  if (nodes != nullptr) {
    ends->blame([&] { require_link(*nodes, {own.one_end, own.other_end}); });
  }
  return own;
}

void read_single_links(parameters& keys, costs& prices, const topology* nodes) {
  const setting* tables = keys.optional("link", "links with a bandwidth or latency of their own",
                                        "[[machine.cost.link]] tables, each with nodes = [a, b]");
  if (tables != nullptr && !tables->is_list()) {
    tables->expected("[[machine.cost.link]] tables, with two brackets on each side");
  }
  if (tables == nullptr) {
    return;
  }
  prices.links.clear();
  std::set<std::pair<node_id, node_id>> seen;
  for (const setting& table : tables->as_list()) {
    const single_link& own = prices.links.emplace_back(read_single_link(keys.within(table), nodes));
    if (!seen.insert(std::minmax(own.one_end, own.other_end)).second) {
      table.refuse("an earlier table is for the same link; join them");
    }
  }
}

/// What is absent stays as it is.
void read_prices(parameters& keys, costs& prices, const topology* nodes) {
  read_price(keys, "startup", "seconds of a PE's time for each packet that it originates",
             prices.startup);
  read_price(keys, "byte_time", "seconds of a PE's time for each byte that it sends",
             prices.byte_time);
  if (const setting* relay =
          keys.optional("relay", "whether a PE pays those two for the packets that it passes on",
                        "true or false", "the preset's, or false")) {
    prices.relay = relay->as_flag();
  } else {
    keys.assume("relay", prices.relay);
  }
  read_link_prices(keys, prices.horizontal);
  read_link_prices(keys, prices.vertical);
  constexpr integer_rule rooms{.min = 1, .max = 1'000'000'000};
  if (const setting* room = keys.optional("buffer", "the packets that the far end of a link holds",
                                          describe(rooms), "the preset's, or no limit")) {
    prices.buffer = static_cast<std::uint32_t>(room->as_integer(rooms));
  } else if (prices.buffer) {
    keys.assume("buffer", *prices.buffer);
  }
  read_price(keys, "switch_delay", "seconds to pass through a controller", prices.switch_delay);
  read_price(keys, "operation", "seconds of a PE's time for one multiply-add", prices.operation);
  read_price(keys, "update", "seconds of a PE's time for one unit's own update", prices.update);
  read_slowdown(keys, prices, nodes);
  read_price(keys, "jitter", "each tick's computing takes exp(jitter z) times as long",
             prices.jitter, {.min = 0, .max = 4});
  read_price(keys, "hop_energy", "joules for one byte over one link", prices.hop_energy);
  read_price(keys, "operation_energy", "joules for one multiply-add", prices.operation_energy);
  read_price(keys, "update_energy", "joules for one unit's own update", prices.update_energy);
  parameters& vertical =
      keys.within(keys.table("vertical", "bandwidth and latency of the links between levels"));
  read_link_prices(vertical, prices.vertical);
  vertical.finish();
  read_single_links(keys, prices, nodes);
}

void read_capacity(parameters& keys, pe_capacity& capacity) {
  const auto read = [&](std::string_view name, std::string_view help,
                        std::optional<std::size_t>& limit) {
    constexpr integer_rule rule{.min = 1};
    if (const setting* given =
            keys.optional(name, help, describe(rule), "the preset's, or no limit")) {
      limit = given->as_integer(rule);
    } else if (limit) {
      keys.assume(name, *limit);
    }
  };
  read("units_per_pe", "the most units that a PE holds", capacity.units);
  read("connections_per_pe", "the most connections into a PE's units", capacity.connections);
}

std::vector<std::string> list_presets() {
  std::vector<std::string> names;
  names.reserve(preset_files.size());
  for (const preset_file& file : preset_files) {
    names.emplace_back(file.name);
  }
  return names;
}

const setting* declare_preset(parameters& keys) {
  return keys.optional("preset", "a real machine, whose figures the others override",
                       fmt::format("\"{}\", or a TOML file", fmt::join(list_presets(), "\", \"")));
}

setting load_preset(const setting& name) {
  if (name.as_text().find_first_of("./") != std::string::npos) {
    const std::filesystem::path file = name.as_file();
    return read_toml(name.blame([&] { return read_small_file(file); }),
                     std::make_shared<setting_source>(setting_source{file, file.parent_path()}));
  }
  const preset_file& file = preset_files.at(name.as_choice(list_presets()));
  return read_toml(file.text, std::make_shared<setting_source>(
                                  setting_source{fmt::format("the preset {}", file.name)}));
}

/// The keys stand at the top of the file, or under the headings that they have in an experiment.
void read_preset(const setting& name, costs& prices, pe_capacity& capacity, const topology* nodes) {
  const setting file = load_preset(name);
  parameters top(file);
  parameters& machine = top.has("machine") ? top.within(top.table("machine", "")) : top;
  parameters& cost = machine.has("cost") ? machine.within(machine.table("cost", "")) : machine;
  if (cost.has("preset")) {
    cost.refuse("preset", "a preset cannot name another; copy that one's keys");
  }
  read_capacity(machine, capacity);
  read_prices(cost, prices, nodes);
  for (const parameters* keys : {&cost, &machine, &top}) {
    keys->finish();
  }
}

}  // namespace

void read_costs_and_capacity(parameters& keys, machine& hardware, const topology* whole) {
  if (const setting* table = keys.optional("cost", "what time and energy cost", "a table")) {
    if (table->is_text()) {
      table->expected("a table, such as { preset = \"transputer\" }");
    }
    parameters& own = keys.within(*table);
    costs& prices = hardware.costs.emplace();
    if (const setting* name = declare_preset(own)) {
      read_preset(*name, prices, hardware.capacity, whole);
    }
    read_prices(own, prices, whole);
    own.finish();
    std::erase_if(prices.links, [&](const single_link& priced) {  // Those that have failed.
      return whole != nullptr &&
             std::ranges::count(hardware.nodes->neighbours(priced.one_end), priced.other_end) == 0;
    });
  }
  read_capacity(keys, hardware.capacity);
}

std::vector<parameter_info> list_cost_parameters() {
  const setting nothing;
  parameters keys(nothing);
  costs prices;
  declare_preset(keys);
  read_prices(keys, prices, nullptr);
  return keys.declared();
}

}  // namespace ganglion
