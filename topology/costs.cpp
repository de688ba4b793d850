#include <ganglion/costs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>
#include <ganglion/faults.hpp>

namespace ganglion {

namespace {

void require_price(bool holds, std::string_view name, std::string_view range) {
  if (!holds) {
    throw input_error(fmt::format("costs: {} must be {}", name, range));
  }
}

void require_link_prices(const link_costs& price) {
  require_price(price.bandwidth > 0, "a bandwidth", "above 0");
  require_price(price.latency >= 0, "a latency", "0 or more");
}

void require_slowdown(const costs& prices, const topology& machine) {
  bool is_positive = true;
  if (const auto* each = std::get_if<std::vector<double>>(&prices.slowdown)) {
    require_price(each->size() == machine.pe_count(), "slowdown",
                  "one number, or a list of " + with_commas(machine.pe_count()));
    is_positive = std::ranges::all_of(*each, [](double factor) { return factor > 0; });
  } else if (const auto* drawn = std::get_if<drawn_slowdown>(&prices.slowdown)) {
    is_positive = drawn->second >= 0 &&
                  (drawn->kind == drawn_slowdown::shape::lognormal ? std::fabs(drawn->first) < 100
                                                                   : drawn->first > 0);
  } else {
    is_positive = std::get<double>(prices.slowdown) > 0;
  }
  require_price(is_positive, "slowdown", "above 0");
}

}  // namespace

bool costs::gives_time() const {
  const auto is_slow = [](const link_costs& price) {
    return price.latency > 0 || std::isfinite(price.bandwidth);
  };
  return operation > 0 || update > 0 || startup > 0 || byte_time > 0 || switch_delay > 0 ||
         is_slow(horizontal) || is_slow(vertical) ||
         std::ranges::any_of(links, [](const single_link& own) {
           return own.latency > 0.0 || (own.bandwidth && std::isfinite(*own.bandwidth));
         });
}

void require_fit(const costs& prices, const topology& machine) {
  for (const double time : {prices.startup, prices.switch_delay, prices.operation, prices.update,
                            prices.byte_time, prices.jitter}) {
    require_price(time >= 0, "a time", "0 or more");
  }
  require_link_prices(prices.horizontal);
  require_link_prices(prices.vertical);
  require_price(prices.buffer != 0U, "buffer", "1 or more");
  require_slowdown(prices, machine);
  for (const single_link& own : prices.links) {
    require_link(machine, {own.one_end, own.other_end});
    require_link_prices({own.bandwidth.value_or(1), own.latency.value_or(0)});
  }
}

}  // namespace ganglion
