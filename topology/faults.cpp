#include <ganglion/faults.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <optional>
#include <set>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

#include "detours.hpp"
#include "searched_routes.hpp"

namespace ganglion {

namespace {

/// Such as "nodes 0 to 3, 7".
std::string list_nodes(std::vector<node_id> nodes) {
  constexpr std::size_t shown_max = 8;
  std::ranges::sort(nodes);
  std::vector<std::string> runs;
  for (const node_range run : ranges_of(nodes)) {
    if (runs.size() == shown_max) {
      runs.push_back(fmt::format("... ({} in all)", nodes.size()));
      break;
    }
    runs.push_back(run == node_range::only(run.first)
                       ? std::to_string(index_of(run.first))
                       : fmt::format("{} to {}", index_of(run.first), index_of(run.end) - 1));
  }
  return fmt::format("node{} {}", nodes.size() > 1 ? "s" : "", fmt::join(runs, ", "));
}

class damaged final : public topology {
public:
  damaged(std::shared_ptr<const topology> whole, const faults& failed)
      : whole_(std::move(whole)), is_failed_(node_count()) {
    for (const link joined : failed.links) {
      require_link(*whole_, joined);
      failed_links_.insert(std::minmax(joined.low, joined.high));
    }
    for (const node_id pe : failed.pes) {
      require_pe(*whole_, pe);
      is_failed_[index_of(pe)] = true;
    }
    const std::vector<node_id> left = working_pes();
    if (left.empty()) {
      throw input_error("every PE has failed; leave at least one");
    }
    keep_one_part();
    host_ = has_failed(whole_->host_node()) ? left.front() : whole_->host_node();
    // Keeping to the usual ways keeps the intervals few, and the load spread as it was.
    routes_.emplace(*this, whole_.get());
    std::vector<node_id> landmarks = failed.pes;
    std::ranges::transform(failed.links, std::back_inserter(landmarks), &link::low);
    if (node_count() > searched_nodes_max && landmarks.size() <= detours::landmarks_max) {
      detours_.emplace(*whole_, routes_->wires(), landmarks);
    }
  }

  std::string name() const override { return "damaged " + whole_->name(); }
  std::size_t pe_count() const override { return whole_->pe_count(); }
  std::size_t node_count() const override { return whole_->node_count(); }
  node_id host_node() const override { return host_; }
  std::string address(node_id node) const override { return whole_->address(node); }
  position locate(node_id node) const override { return whole_->locate(node); }
  std::size_t level(node_id node) const override { return whole_->level(node); }

  bool has_failed(node_id node) const override {
    return is_failed_[index_of(node)] || whole_->has_failed(node);
  }

  std::vector<node_id> neighbours(node_id node) const override {
    std::vector<node_id> result = whole_->neighbours(node);
    std::erase_if(result, [&](node_id other) {
      return has_failed(node) || has_failed(other) ||
             failed_links_.contains(std::minmax(node, other));
    });
    return result;
  }

  hop next_hop(node_id here, node_id target) const override {
    if (has_failed(here) || has_failed(target)) {
      throw input_error(label(has_failed(here) ? here : target) + " has failed, and has no routes");
    }
    const auto usual = detours_ ? detours_->usual_hop(here, target) : std::nullopt;
    return usual ? *usual : routes_->next_hop(here, target);
  }

private:
  /// Up to here every node can afford a search, and its table is the quicker to read.
  static constexpr std::size_t searched_nodes_max = 512;

  /// Controllers that are cut off from every PE count as failed.
  void keep_one_part() {
    const link_table wires(*this);
    std::vector<bool> is_lost(node_count(), true);
    std::vector<std::string> parts;
    for (const node_id start : working_pes()) {
      if (is_lost[index_of(start)]) {
        const std::vector<node_id> part = wires.search_from(start).order;
        for (const node_id node : part) {
          is_lost[index_of(node)] = false;
        }
        parts.push_back(list_nodes(part));
      }
    }
    if (parts.size() > 1) {
      throw input_error(
          fmt::format("the faults cut this {} into {} parts; mend one, or let the PEs of all parts "
                      "but one fail{}",
                      whole_->name(), parts.size(), as_indented_lines(parts)));
    }
    is_failed_ = std::move(is_lost);
  }

  std::shared_ptr<const topology> whole_;
  std::vector<bool> is_failed_;
  std::set<std::pair<node_id, node_id>> failed_links_;
  node_id host_{};
  std::optional<searched_routes> routes_;
  std::optional<detours> detours_;
};

}  // namespace

void require_link(const topology& machine, link joined) {
  const std::size_t highest = index_of(std::max(joined.low, joined.high));
  if (highest >= machine.node_count()) {
    throw input_error(fmt::format("this {} has nodes 0 to {}, and no node {}", machine.name(),
                                  machine.node_count() - 1, highest));
  }
  const std::vector<node_id> around = machine.neighbours(joined.low);
  if (!std::ranges::binary_search(around, joined.high)) {
    throw input_error(fmt::format("no link joins nodes {0} and {1}; node {0} is linked to {2}",
                                  index_of(joined.low), index_of(joined.high),
                                  around.empty() ? "none" : list_nodes(around)));
  }
}

void require_pe(const topology& machine, node_id pe) {
  if (!machine.is_pe(pe)) {
    throw input_error(fmt::format("this {} has PEs 0 to {}, and no PE {}", machine.name(),
                                  machine.pe_count() - 1, index_of(pe)));
  }
}

std::unique_ptr<topology> make_damaged(std::shared_ptr<const topology> whole,
                                       const faults& failed) {
  return std::make_unique<damaged>(std::move(whole), failed);
}

}  // namespace ganglion
