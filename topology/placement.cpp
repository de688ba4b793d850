#include <ganglion/placement.hpp>

#include <fmt/format.h>

#include <numeric>

#include <ganglion/error.hpp>
#include <ganglion/random.hpp>

namespace ganglion {

namespace {

std::vector<node_id> cut_into_runs(std::size_t size, const std::vector<node_id>& pes) {
  std::vector<node_id> owners;
  owners.reserve(size);
  for (std::size_t rank = 0; rank < pes.size(); ++rank) {
    owners.insert(owners.end(), size / pes.size() + (rank < size % pes.size() ? 1 : 0), pes[rank]);
  }
  return owners;
}

std::vector<node_id> deal_out(const std::vector<std::uint32_t>& order,
                              const std::vector<node_id>& pes) {
  std::vector<node_id> owners(order.size());
  for (std::size_t turn = 0; turn < order.size(); ++turn) {
    owners[order[turn]] = pes[turn % pes.size()];
  }
  return owners;
}

}  // namespace

placement::placement(const topology& machine, std::vector<std::vector<node_id>> owners)
    : pe_count_(machine.pe_count()) {
  for (auto& layer_owners : owners) {
    placed_layer layer{.owners = std::move(layer_owners)};
    layer.share_starts.resize(pe_count_ + 1);
    for (std::size_t member = 0; member < layer.owners.size(); ++member) {
      const std::size_t pe = index_of(layer.owners[member]);
      if (layer.owners[member] == nowhere) {
        continue;
      }
      if (pe >= pe_count_) {
        throw input_error(fmt::format(
            "placement: member {} of layer {} is on node {}, but this {} has PEs 0 to {}", member,
            layers_.size(), pe, machine.name(), pe_count_ - 1));
      }
      if (layer.share_starts[pe + 1]++ == 0 && machine.has_failed(layer.owners[member])) {
        throw input_error(
            fmt::format("placement: member {} of layer {} is on PE {}, which has failed", member,
                        layers_.size(), pe));
      }
    }
    for (std::size_t pe = 0; pe < pe_count_; ++pe) {
      if (layer.share_starts[pe + 1] > 0) {
        layer.holders.push_back(id_at<node_id>(pe));
      }
      layer.share_starts[pe + 1] += layer.share_starts[pe];
    }
    auto next = layer.share_starts;
    layer.members_by_owner.resize(layer.share_starts.back());
    for (std::uint32_t member = 0; member < layer.owners.size(); ++member) {
      if (layer.owners[member] != nowhere) {
        layer.members_by_owner[next[index_of(layer.owners[member])]++] = member;
      }
    }
    layers_.push_back(std::move(layer));
  }
}

placement placement::by_rule(const topology& machine, std::span<const std::size_t> layer_sizes,
                             placement_rule rule, std::uint64_t seed) {
  const std::vector<node_id> pes = machine.working_pes();
  std::vector<std::vector<node_id>> owners;
  for (const std::size_t size : layer_sizes) {
    if (rule == placement_rule::block || rule == placement_rule::min_cut) {
      owners.push_back(cut_into_runs(size, pes));
    } else if (rule == placement_rule::virtual_processors) {
      auto& row = owners.emplace_back();
      for (std::size_t member = 0; member < size; ++member) {
        row.push_back(pes[member / virtual_ratio(size, pes.size())]);
      }
    } else if (rule == placement_rule::random) {
      const auto order = randomness(seed, "placement").permutation(size, owners.size());
      owners.push_back(deal_out(order, pes));
    } else {
      std::vector<std::uint32_t> order(size);
      std::iota(order.begin(), order.end(), 0U);
      owners.push_back(deal_out(order, pes));
    }
  }
  return {machine, std::move(owners)};
}

std::span<const std::uint32_t> placement::share(std::size_t layer, node_id node) const {
  const std::size_t pe = index_of(node);
  if (pe >= pe_count_) {
    return {};
  }
  const auto& starts = layers_[layer].share_starts;
  return std::span(layers_[layer].members_by_owner)
      .subspan(starts[pe], starts[pe + 1] - starts[pe]);
}

}  // namespace ganglion
