#include "network/wired_network.hpp"

#include <algorithm>

#include "network/edits.hpp"

namespace ganglion {

namespace {

/// The targets of the cuts and edges that `now` has, and `was` has not. `was` may be null.
std::set<std::uint32_t> targets_of_edits(const projection* was, const projection& now) {
  std::set<std::uint32_t> targets;
  const decltype(now.cuts) none;
  std::vector<decltype(now.cuts)::value_type> new_cuts;
  const auto& old_cuts = was != nullptr ? was->cuts : none;
  std::set_difference(now.cuts.begin(), now.cuts.end(), old_cuts.begin(), old_cuts.end(),
                      std::back_inserter(new_cuts));
  for (const auto& cut : new_cuts) {
    targets.insert(cut.first.first);
  }
  if (now.is_added) {
    const auto edges_of = [](const projection& each) {
      return std::span(*std::get<pattern::edges>(each.pattern).list);
    };
    for (const pattern::edge edge :
         edges_of(now).subspan(was != nullptr ? edges_of(*was).size() : 0)) {
      targets.insert(edge.target);
    }
  }
  return targets;
}

void compare_rows(const wiring& after, const std::set<std::uint32_t>& targets, rewiring& change) {
  std::vector<connection> was;
  std::vector<connection> now;
  for (const std::uint32_t member : targets) {
    if (change.before) {
      change.before->connections_of(member, was);
    }
    after.connections_of(member, now);
    if (!std::ranges::equal(was, now, {}, &connection::rank, &connection::rank)) {
      change.targets.push_back(member);
      std::ranges::sort(was, {}, &connection::source);
      std::ranges::sort(now, {}, &connection::source);
      change.loses_a_source |=
          !std::ranges::includes(now, was, {}, &connection::source, &connection::source);
    }
  }
}

}  // namespace

wired_network::wired_network(network net, const registry& types, std::uint64_t seed, bool has_slots,
                             const size_check& check)
    : net_(std::move(net)),
      types_(&types),
      seed_(seed),
      has_slots_(has_slots),
      schema_(net_, types) {
  check(schema_);
  for (std::size_t index = 0; index < net_.projections().size(); ++index) {
    wirings_.push_back(std::make_shared<const wiring>(schema_, id_at<projection_id>(index), seed,
                                                      wirings_, has_slots, nullptr));
  }
}

wired_network::wired_network(const wired_network& earlier, std::span<const edit::any> edits,
                             const size_check& check)
    : net_(edited(earlier.schema_, earlier.wirings_, edits)),
      types_(earlier.types_),
      seed_(earlier.seed_),
      has_slots_(earlier.has_slots_),
      schema_(net_, *types_, &earlier.schema_),
      wirings_(earlier.wirings_) {
  check(schema_);
  for (std::size_t index = 0; index < net_.layers().size(); ++index) {
    const layer& was = earlier.net_.layers()[index];
    const layer& now = net_.layers()[index];
    if (was.size != now.size || was.unit_count() != now.unit_count()) {
      resized_.insert(id_at<layer_id>(index));
    }
  }
  wirings_.resize(net_.projections().size());
  for (std::size_t index = 0; index < wirings_.size(); ++index) {
    rewire(id_at<projection_id>(index), earlier);
  }
}

void wired_network::rewire(projection_id id, const wired_network& earlier) {
  const projection& now = net_.at(id);
  wiring::pointer& wires = wirings_[index_of(id)];
  const auto* output = std::get_if<channel::output>(&net_.at(now.source));
  rewiring change{wires,
                  is_resized(now.target) || (output != nullptr && is_resized(output->layer))};
  const auto targets = targets_of_edits(wires ? &earlier.net_.at(id) : nullptr, now);
  if (wires && !change.is_whole && targets.empty()) {
    return;
  }
  wires = std::make_shared<const wiring>(schema_, id, seed_, wirings_, has_slots_, wires.get());
  change.is_whole |= change.before && (change.before->is_full() != wires->is_full() ||
                                       change.before->has_one_row() != wires->has_one_row());
  if (!change.is_whole) {
    compare_rows(*wires, targets, change);
  }
  if (change.is_whole || !change.before || !change.targets.empty()) {
    rewirings_.emplace(id, std::move(change));
  }
}

}  // namespace ganglion
