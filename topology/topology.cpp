#include <ganglion/topology.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

#include "link_table.hpp"
#include "size_limit.hpp"

namespace ganglion {

void require_pe_count(double pes, std::string_view machine) {
  if (pes < 1 || pes > pes_max) {
    throw input_error(fmt::format("{} would have {:.6g} PEs; choose a machine of 1 to {}", machine,
                                  pes, with_commas(pes_max)));
  }
}

std::string topology::address(node_id node) const {
  return std::to_string(index_of(node));
}

std::string topology::label(node_id node) const {
  return fmt::format("{} {}", is_pe(node) ? "PE" : "controller", index_of(node));
}

std::vector<node_id> topology::working_nodes() const {
  std::vector<node_id> nodes;
  for (std::size_t index = 0; index < node_count(); ++index) {
    if (!has_failed(id_at<node_id>(index))) {
      nodes.push_back(id_at<node_id>(index));
    }
  }
  return nodes;
}

std::vector<node_id> topology::working_pes() const {
  std::vector<node_id> nodes = working_nodes();
  std::erase_if(nodes, [&](node_id node) { return !is_pe(node); });
  return nodes;
}

std::size_t topology::distance(node_id source, node_id target) const {
  std::size_t links = 0;
  for (; source != target; ++links) {
    source = next_hop(source, target).next;
  }
  return links;
}

position topology::locate(node_id node) const {
  const auto count = static_cast<double>(node_count());
  const double angle = 2 * std::numbers::pi * static_cast<double>(index_of(node)) / count;
  const double radius = std::max(0.5, count / (2 * std::numbers::pi));
  return {-radius * std::cos(angle), -radius * std::sin(angle)};
}

distances topology::measure() const {
  return measure_from(pe_count());
}

distances topology::measure_from(std::size_t sources) const {
  const link_table wires(*this);
  const std::vector<node_id> pes = working_pes();
  sources = std::min(sources, pes.size());
  distances result;
  std::uint64_t total = 0;
  for (const node_id source : std::span(pes).first(sources)) {
    const link_table::search found = wires.search_from(source);
    for (const node_id pe : pes) {
      total += found.depths[index_of(pe)];
      result.diameter = std::max<std::size_t>(result.diameter, found.depths[index_of(pe)]);
    }
  }
  if (pes.size() > 1) {
    result.mean_hops = static_cast<double>(total) / static_cast<double>(sources * (pes.size() - 1));
  }
  return result;
}

}  // namespace ganglion
