#include "experiment/cost_settings.hpp"

#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ganglion/machine.hpp>

namespace ganglion {

namespace {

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
             {.min = 1e-30});
  read_price(keys, "latency", "seconds from a link's being free again to the arrival",
             prices.latency);
}

costs read_preset(parameters& keys) {
  std::vector<std::string> names;
  for (const cost_preset& preset : cost_presets()) {
    names.emplace_back(preset.name);
  }
  const setting* name = keys.optional("preset", "a real machine, whose figures the others override",
                                      fmt::format("\"{}\"", fmt::join(names, "\", \"")));
  return name != nullptr ? cost_presets()[name->as_choice(names)].costs : costs();
}

costs read_prices(parameters& keys) {
  costs prices = read_preset(keys);
  read_price(keys, "startup", "seconds of a PE's time for each packet that it originates",
             prices.startup);
  read_link_prices(keys, prices.horizontal);
  read_link_prices(keys, prices.vertical);
  read_price(keys, "switch_delay", "seconds to pass through a controller", prices.switch_delay);
  read_price(keys, "operation", "seconds of a PE's time for one multiply-add", prices.operation);
  read_price(keys, "hop_energy", "joules for one byte over one link", prices.hop_energy);
  read_price(keys, "operation_energy", "joules for one multiply-add", prices.operation_energy);
  parameters& vertical =
      keys.within(keys.table("vertical", "bandwidth and latency of the links between levels"));
  read_link_prices(vertical, prices.vertical);
  vertical.finish();
  return prices;
}

}  // namespace

costs read_costs(parameters& machine, const setting& table) {
  if (table.is_text()) {
    table.expected("a table, such as { preset = \"transputer\" }");
  }
  parameters& keys = machine.within(table);
  const costs prices = read_prices(keys);
  keys.finish();
  return prices;
}

std::vector<parameter_info> list_cost_parameters() {
  const setting nothing;
  parameters keys(nothing);
  read_prices(keys);
  return keys.declared();
}

}  // namespace ganglion
