#include "network/wiring.hpp"

#include <numeric>

#include <ganglion/detail/overloaded.hpp>

namespace ganglion {

namespace {

float stretch(float fraction, uniform range) {
  return static_cast<float>(range.low + (double{range.high} - range.low) * fraction);
}

}  // namespace

float draw_value(const value_source& source, const randomness& random, draw which,
                 std::size_t index) {
  return std::visit(overloaded{[](float constant) { return constant; },
                               [&](uniform range) { return stretch(random.uniform(which), range); },
                               [&](normal bell) {
                                 return draw_within(bell, [&, attempt = which]() mutable {
                                   const double z = random.normal(attempt);
                                   ++attempt.variant;
                                   return z;
                                 });
                               },
                               [&](const listed& values) { return (*values)[index]; }},
                    source);
}

std::vector<float> initial_values(const network& net, layer_id layer, const std::string& field,
                                  float fallback, std::uint64_t seed) {
  std::vector<std::uint32_t> members(net.at(layer).size);
  std::iota(members.begin(), members.end(), 0U);
  std::vector<float> values(members.size());
  draw_initial_values(net, layer, field, fallback, seed, members, values.data());
  return values;
}

void draw_initial_values(const network& net, layer_id layer, const std::string& field,
                         float fallback, std::uint64_t seed, std::span<const std::uint32_t> members,
                         float* values) {
  const ganglion::layer& description = net.at(layer);
  const auto given = description.initial.find(field);
  const value_source source = given != description.initial.end() ? given->second : fallback;
  const randomness random(seed, "initial " + field, index_of(layer));
  std::ranges::transform(members, values, [&](std::uint32_t member) {
    if (member >= description.original_size()) {
      const auto& own = description.added[member - description.original_size()].initial;
      if (const auto found = own.find(field); found != own.end()) {
        return found->second;
      }
      if (std::holds_alternative<listed>(source)) {
        return fallback;
      }
    }
    return draw_value(source, random, {member}, member);
  });
}

wiring::wiring(const schema& net, projection_id id, std::uint64_t seed,
               std::span<const pointer> others, bool has_slots, const wiring* unedited)
    : shape_(net.at(id)),
      cuts_(net.net().at(id).cuts),
      weights_(net.net().at(id).weights),
      random_(seed, "weight", index_of(id)),
      mean_fan_in_(expected_connections(net, id) /
                   std::max(1.0, static_cast<double>(net.net().at(net.net().at(id).target).size))),
      is_others_(std::holds_alternative<pattern::others>(net.net().at(id).pattern)),
      // Slot routing has no path for the pair that is left out.
      is_full_(shape_.is_full && !(is_others_ && has_slots)),
      has_one_row_(is_full() || (joins_all_pairs(net.net(), id) && !is_others_ && cuts_.empty())) {
  const projection& description = net.net().at(id);
  if (const auto* output = std::get_if<channel::output>(&net.net().at(description.source))) {
    removed_sources_ = net.net().at(output->layer).removed;
  }
  is_whole_ =
      !description.sources && !description.targets && cuts_.empty() && removed_sources_.empty();
  if (unedited == nullptr || description.is_added || unedited->shape_.targets != shape_.targets) {
    lay_out(description, id, seed, others);
    return;
  }
  rows_ = unedited->rows_;
  weights_ = unedited->weights_;
  shared_ = unedited->shared_;
  mirrored_ = unedited->mirrored_;
  shares_by_source_ = unedited->shares_by_source_;
}

void wiring::lay_out(const projection& description, projection_id id, std::uint64_t seed,
                     std::span<const pointer> others) {
  rows_ = std::make_shared<const pattern_rows>(description.pattern, shape_,
                                               randomness(seed, "pattern", index_of(id)));
  if (const auto* copy = std::get_if<pattern::mirror>(&description.pattern)) {
    mirror(others[index_of(copy->forward)]);
  }
  if (shape_.shares_with == id) {
    share(randomness(seed, "shared " + description.shared_as));
  } else if (shape_.shares_with) {
    shared_ = others[index_of(*shape_.shares_with)]->shared_;
  }
  if (shared_) {
    weights_ = shared_;
    shares_by_source_ =
        shared_->size() == 1 || shared_->size() != listed_weight_count(description.pattern, shape_);
  }
}

void wiring::share(const randomness& random) {
  if (const auto* given = std::get_if<listed>(&weights_)) {
    shared_ = *given;
    return;
  }
  std::vector<float> drawn(shape_.shared_count);
  for (std::size_t index = 0; index < drawn.size(); ++index) {
    drawn[index] = draw_value(weights_, random, {.moment = index}, index);
  }
  shared_ = list_of(std::move(drawn));
}

// A sparse pattern knows the sources of a target but not the reverse, so its mirror is listed once.
void wiring::mirror(const pointer& forward) {
  if (forward->rows_->is_complete()) {
    mirrored_ = forward;
    weights_ = forward->weights_;
    return;
  }
  std::vector<pattern::edge> edges;
  std::vector<float> weights;
  std::vector<connection> row;
  for (std::uint32_t target = 0; target < forward->shape_.targets.size(); ++target) {
    forward->rows_->list(target, row);
    for (const connection& one : row) {
      edges.push_back({target, one.position});
      weights.push_back(forward->weight_at(target, one));
    }
  }
  rows_ =
      std::make_shared<const pattern_rows>(pattern::edges::of(std::move(edges)), shape_, random_);
  weights_ = list_of(std::move(weights));
}

index_range wiring::reach_among(std::span<const std::uint32_t> members) const {
  const slice& targets = shape_.targets;
  if (targets.size() == 0) {
    return {};
  }
  const auto [least, greatest] = targets.extreme_members();
  const auto first = std::ranges::lower_bound(members, least);
  const auto end = std::ranges::upper_bound(members, greatest);
  return {static_cast<std::size_t>(first - members.begin()),
          static_cast<std::size_t>(end - members.begin())};
}

void wiring::connections_of(std::uint32_t member, std::vector<connection>& row) const {
  const auto target = shape_.targets.position_of(member);
  if (!target) {
    return row.clear();
  }
  rows_->list(*target, row);
  if (!shape_.sources.is_prefix()) {
    for (connection& one : row) {
      one.source = shape_.sources.member_at(one.position);
    }
  }
  if (!removed_sources_.empty() || !cuts_.empty()) {
    std::erase_if(row, [&](const connection& one) { return is_gone(member, *target, one); });
  }
}

bool wiring::is_gone(std::uint32_t member, std::uint32_t target, const connection& one) const {
  const auto cut = cuts_.find({member, one.source});
  return (cut != cuts_.end() && rows_->weight_index(target, one) < cut->second) ||
         removed_sources_.contains(one.source);
}

std::size_t wiring::index_at(std::uint32_t target, const connection& one) const {
  if (shares_by_source_) {
    return shared_->size() == 1 ? 0 : one.position;
  }
  return rows_->weight_index(target, one);
}

float wiring::weight_at(std::uint32_t target, const connection& one) const {
  if (mirrored_ != nullptr) {
    return mirrored_->weight_at(one.position, {target, target, target});
  }
  return draw_value(weights_, random_, {.subject = target, .moment = one.rank},
                    index_at(target, one));
}

float wiring::weight(std::uint32_t member, const connection& one) const {
  return weight_at(*shape_.targets.position_of(member), one);
}

void wiring::weights_of(std::uint32_t member, std::span<const connection> row,
                        std::vector<float>& weights) const {
  weights.resize(row.size());
  if (row.empty()) {
    return;
  }
  const std::uint32_t target = *shape_.targets.position_of(member);
  const auto* range = std::get_if<uniform>(&weights_);
  const auto is_gap = [](const connection& one, const connection& next) {
    return next.rank != one.rank + 1;
  };
  if (range != nullptr && !mirrored_ && std::ranges::adjacent_find(row, is_gap) == row.end()) {
    random_.uniform({.subject = target, .moment = row.front().rank}, weights);
    std::ranges::transform(weights, weights.begin(),
                           [&](float fraction) { return stretch(fraction, *range); });
  } else {
    std::ranges::transform(row, weights.begin(),
                           [&](const connection& one) { return weight_at(target, one); });
  }
}

std::size_t wiring::shared_index(std::uint32_t member, const connection& one) const {
  return index_at(*shape_.targets.position_of(member), one);
}

}  // namespace ganglion
