#include "network/wiring.hpp"

#include <ganglion/detail/overloaded.hpp>

namespace ganglion {

float draw_value(const value_source& source, const randomness& random, draw which,
                 std::size_t index) {
  return std::visit(
      overloaded{[](float constant) { return constant; },
                 [&](uniform range) {
                   const double width = double{range.high} - range.low;
                   return static_cast<float>(range.low + width * random.uniform(which));
                 },
                 [&](normal bell) {
                   return static_cast<float>(bell.mean + bell.deviation * random.normal(which));
                 },
                 [&](const listed& values) { return (*values)[index]; }},
      source);
}

wiring::wiring(const schema& net, projection_id id, std::uint64_t seed,
               std::span<const wiring> earlier, bool has_slots)
    : description_(&net.net().at(id)),
      shape_(&net.at(id)),
      rows_(description_->pattern, *shape_, randomness(seed, "pattern", index_of(id))),
      weights_(description_->weights),
      random_(seed, "weight", index_of(id)),
      mean_fan_in_(expected_connections(net, id) /
                   std::max(1.0, static_cast<double>(net.net().at(description_->target).size))),
      is_others_(std::holds_alternative<pattern::others>(description_->pattern)),
      // Slot routing has no path for the pair that is left out.
      is_full_(shape_->is_full && !(is_others_ && has_slots)),
      has_one_row_(is_full() ||
                   (joins_all_pairs(net.net(), id) && !is_others_ && description_->cuts.empty())) {
  if (const auto* output = std::get_if<channel::output>(&net.net().at(description_->source));
      output != nullptr && !net.net().at(output->layer).removed.empty()) {
    removed_sources_ = &net.net().at(output->layer).removed;
  }
  if (const auto* copy = std::get_if<pattern::mirror>(&description_->pattern)) {
    mirror(earlier[index_of(copy->forward)]);
  }
  if (shape_->shares_with == id) {
    share(seed);
  } else if (shape_->shares_with) {
    shared_ = earlier[index_of(*shape_->shares_with)].shared_;
  }
  if (shared_) {
    weights_ = shared_;
    shares_by_source_ = shared_->size() == 1 ||
                        shared_->size() != listed_weight_count(description_->pattern, *shape_);
  }
}

void wiring::share(std::uint64_t seed) {
  if (const auto* given = std::get_if<listed>(&weights_)) {
    shared_ = *given;
    return;
  }
  const randomness random(seed, "shared " + description_->shared_as);
  std::vector<float> drawn(shape_->shared_count);
  for (std::size_t index = 0; index < drawn.size(); ++index) {
    drawn[index] = draw_value(weights_, random, {.moment = index}, index);
  }
  shared_ = list_of(std::move(drawn));
}

// A sparse pattern knows the sources of a target but not the reverse, so its mirror is listed once.
void wiring::mirror(const wiring& forward) {
  if (std::holds_alternative<pattern::complete>(forward.description_->pattern)) {
    mirrored_ = &forward;
    weights_ = forward.weights_;
    return;
  }
  std::vector<pattern::edge> edges;
  std::vector<float> weights;
  std::vector<connection> row;
  for (std::uint32_t target = 0; target < forward.shape_->targets.size(); ++target) {
    forward.rows_.list(target, row);
    for (const connection& one : row) {
      edges.push_back({target, one.position});
      weights.push_back(forward.weight_at(target, one));
    }
  }
  rows_ = pattern_rows(pattern::edges::of(std::move(edges)), *shape_, random_);
  weights_ = list_of(std::move(weights));
}

void wiring::connections_of(std::uint32_t member, std::vector<connection>& row) const {
  const auto target = shape_->targets.position_of(member);
  if (!target) {
    return row.clear();
  }
  rows_.list(*target, row);
  if (!shape_->sources.is_prefix()) {
    for (connection& one : row) {
      one.source = shape_->sources.member_at(one.position);
    }
  }
  if (removed_sources_ != nullptr || !description_->cuts.empty()) {
    std::erase_if(row, [&](const connection& one) { return is_gone(member, *target, one); });
  }
}

bool wiring::is_gone(std::uint32_t member, std::uint32_t target, const connection& one) const {
  const auto cut = description_->cuts.find({member, one.source});
  return (cut != description_->cuts.end() && rows_.weight_index(target, one) < cut->second) ||
         (removed_sources_ != nullptr && removed_sources_->contains(one.source));
}

std::size_t wiring::index_at(std::uint32_t target, const connection& one) const {
  if (shares_by_source_) {
    return shared_->size() == 1 ? 0 : one.position;
  }
  return rows_.weight_index(target, one);
}

float wiring::weight_at(std::uint32_t target, const connection& one) const {
  if (mirrored_ != nullptr) {
    return mirrored_->weight_at(one.position, {target, target, target});
  }
  return draw_value(weights_, random_, {.subject = target, .moment = one.rank},
                    index_at(target, one));
}

float wiring::weight(std::uint32_t member, const connection& one) const {
  return weight_at(*shape_->targets.position_of(member), one);
}

std::size_t wiring::shared_index(std::uint32_t member, const connection& one) const {
  return index_at(*shape_->targets.position_of(member), one);
}

}  // namespace ganglion
