#include "recurrent/slab_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include <ganglion/network.hpp>

namespace ganglion {

namespace {

enum class net_kind { mapping, memory };

}  // namespace

slab_layout::slab_layout(parameters& keys)
    : is_memory(keys.choice<net_kind>("net", "what it learns", {"mapping", "memory"}) ==
                net_kind::memory) {
  const setting* sizes =
      keys.required("slabs", "the size of each slab", "a list such as [2, 1, 1]");
  const setting* joins =
      keys.required("bundles", "each joins this share of two slabs' pairs; slabs count from 0",
                    "a list of [to, from, percent]");
  const setting* input =
      keys.optional("input_slab", "of a memory, the visible one", "a slab's number", "0");
  const setting* output =
      is_memory ? keys.optional("output_slab", "", "")
                : keys.required("output_slab", "for a mapping only", "a slab's number");
  if (sizes == nullptr || joins == nullptr) {
    return;
  }
  for (const setting& size : sizes->as_list()) {
    slabs.push_back(size.as_integer({.min = 1, .max = units_max}));
  }
  if (slabs.empty() || slabs.size() > layers_max) {
    sizes->refuse(fmt::format("give the sizes of 1 to {} slabs", layers_max));
  }
  const integer_rule slab_number{.min = 0, .max = std::ssize(slabs) - 1};
  input_slab = input != nullptr ? input->as_integer(slab_number) : 0;
  output_slab = output != nullptr ? output->as_integer(slab_number) : input_slab;
  if (is_memory && output_slab != input_slab) {
    output->refuse("a memory is read from its input slab; remove this key");
  }
  std::set<std::pair<std::size_t, std::size_t>> joined;
  for (const setting& each : joins->as_list()) {
    if (!each.is_list() || each.as_list().size() != 3) {
      each.expected("[to, from, percent] within the list");
    }
    const auto& parts = each.as_list();
    bundles.push_back({static_cast<std::size_t>(parts[0].as_integer(slab_number)),
                       static_cast<std::size_t>(parts[1].as_integer(slab_number)),
                       parts[2].as_real({.min = 0, .max = 100})});
    if (!joined.emplace(bundles.back().to, bundles.back().from).second) {
      each.refuse(fmt::format("there is a bundle to slab {} from slab {} already; remove one",
                              bundles.back().to, bundles.back().from));
    }
  }
}

std::vector<std::size_t> slab_layout::first_units() const {
  std::vector<std::size_t> firsts(slabs.size());
  std::exclusive_scan(slabs.begin(), slabs.end(), firsts.begin(), std::size_t{0});
  return firsts;
}

bool slab_layout::hears_errors(std::size_t slab) const {
  return std::ranges::count(bundles, slab, &bundle::to) > 0 && !(is_memory && slab == input_slab);
}

}  // namespace ganglion
