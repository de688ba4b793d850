#include "population/site_block.hpp"

#include <ganglion/detail/overloaded.hpp>

#include "kernels/layout.hpp"
#include "kernels/shared_bundles.hpp"

namespace ganglion {

site_block::site_block(const partitioned_model& model, layer_id layer, std::size_t input,
                       std::span<const std::uint32_t> members, std::span<const latch_layout> slots)
    : model_(&model),
      address_{layer, field_address::kind::connections, input},
      members_(members),
      value_floats_(model.schema().at(layer).definition().inputs[input]->value_floats),
      values_(value_floats_ * sizeof(float), stride_for(padded_units(members.size()))),
      stamps_(members.size()),
      keys_(model.schema().at(layer).definition().inputs[input]->site_parameters) {
  const layer_schema& owner = model.schema().at(layer);
  const input_definition& definition = *owner.definition().inputs[input];
  field_count_ = definition.connection_fields.size();
  for (const projection_id id : owner.projections_by_input[input]) {
    const channel_id source = model.net().projections()[index_of(id)].source;
    channels_.push_back(source);
    bundles_.push_back(make_bundle(model.wiring(id), members, slots[index_of(source)], field_count_,
                                   *model.simd().kernels));
  }
  for (std::size_t other = input + 1; other < owner.definition().inputs.size(); ++other) {
    if (const input_definition& branch = *owner.definition().inputs[other];
        branch.parent == input) {
      branches_.emplace_back(other, reading{});
      bundles_.push_back(
          make_branch_bundle(branch.weight, members.size(), field_count_, *model.simd().kernels));
    }
  }
  type_ = model.types()
              .sites.at(definition.site_type)
              .make({bundles_, definition.connection_fields, members.size(),
                     values_.stride() * value_floats_, value_floats_, &keys_});
}

template <class Call>
void site_block::call_own(Call call) const {
  try {
    call();
  } catch (...) {
    const input_definition& own =
        *model_->schema().at(address_.layer).definition().inputs[address_.index];
    rethrow_naming(fmt::format("in layer {}, the site {} of the type {}",
                               excerpt(model_->net().at(address_.layer).name), excerpt(own.name),
                               excerpt(own.site_type)));
  }
}

void site_block::hear(std::size_t input, reading value) {
  std::ranges::find(branches_, input, &std::pair<std::size_t, reading>::first)->second = value;
}

std::span<const source_values> site_block::sources_in(const latch_set& latches) {
  sources_.clear();
  for (const channel_id channel : channels_) {
    sources_.push_back(latches[index_of(channel)].values());
  }
  for (const auto& branch : branches_) {
    sources_.push_back(branch.second.values);
  }
  return sources_;
}

reading site_block::read(const turn_program::site_use& use, const selection& units,
                         const latch_set& latches) {
  if (use.is_read) {
    // Kernels work on whole panels.
    const std::size_t first = units.extent().first / panel_units * panel_units;
    const std::size_t end = std::min(
        (units.extent().end + panel_units - 1) / panel_units * panel_units, values_.stride());
    const lane_table<float> values{values_.floats(), values_.lanes(),
                                   values_.stride() * value_floats_};
    for (std::size_t lane = 0; lane < values.lanes; ++lane) {
      std::fill(values.lane(lane) + first * value_floats_, values.lane(lane) + end * value_floats_,
                0.0F);
    }
    call_own([&] {
      type_->evaluate(sources_in(latches), {first, std::min(end, members_.size())}, values);
    });
  }
  if (use.is_guarded) {
    find_oldest_stamps(units, latches);
  }
  return {{values_.floats(), values_.stride()}, &stamps_};
}

const counters& site_block::stamps_of(std::size_t bundle, const latch_set& latches) const {
  return bundle < channels_.size() ? latches[index_of(channels_[bundle])].stamps
                                   : *branches_[bundle - channels_.size()].second.stamps;
}

bool site_block::reaches_all_alike(const latch_set& latches) {
  if (!every_bundle_reaches_every_unit_) {
    every_bundle_reaches_every_unit_ = std::ranges::all_of(bundles_, [&](const auto& connections) {
      std::size_t unit = 0;
      while (unit < members_.size() && connections->row(unit).count > 0) {
        ++unit;
      }
      return unit == members_.size();
    });
  }
  bool all_alike = *every_bundle_reaches_every_unit_;
  for (std::size_t index = 0; index < bundles_.size(); ++index) {
    all_alike &= stamps_of(index, latches).is_uniform();
  }
  return all_alike;
}

void site_block::find_oldest_stamps(const selection& units, const latch_set& latches) {
  const auto oldest_for = [&](std::size_t unit) {
    std::optional<std::uint64_t> oldest;
    for (std::size_t index = 0; index < bundles_.size(); ++index) {
      const counters& stamps = stamps_of(index, latches);
      const connection_row row = bundles_[index]->row(unit);
      const std::size_t distinct =
          stamps.is_uniform() ? std::min<std::size_t>(row.count, 1) : row.count;
      for (std::size_t j = 0; j < distinct; ++j) {
        oldest = std::min(oldest.value_or(always_fresh), stamps[row.slot(j)]);
      }
    }
    return oldest.value_or(0);  // A site without connections is never fresh.
  };
  if (reaches_all_alike(latches)) {
    stamps_.set_all(oldest_for(0));
  } else {
    units.for_each([&](std::size_t unit) { stamps_.set(unit, oldest_for(unit)); });
  }
}

void site_block::obey(const command& order, const latch_set& latches) {
  call_own([&] { type_->obey(order, sources_in(latches)); });
}

bool site_block::holds(const field_address& field) const {
  return field.layer == address_.layer && field.index == address_.index &&
         (field.what == address_.what || field.what == field_address::kind::site_values);
}

bool site_block::covers(const field_address& field, std::size_t bundle) const {
  return !bundles_[bundle]->is_shared() && field.bundle.value_or(bundle) == bundle;
}

template <class Visit>
void site_block::for_each_value(std::size_t unit, const field_address& field, Visit visit) {
  for (std::size_t index = 0; index < bundles_.size(); ++index) {
    if (!covers(field, index)) {
      continue;
    }
    const connection_row row = bundles_[index]->row(unit);
    float* const values = bundles_[index]->field(field.connection_field);
    for (std::size_t j = 0; j < row.count; ++j) {
      visit(values[row.position(j)]);
    }
  }
}

std::size_t site_block::fan_in(std::size_t unit, const field_address& field) const {
  std::size_t count = 0;
  for (std::size_t index = 0; index < bundles_.size(); ++index) {
    count += covers(field, index) ? bundles_[index]->row(unit).count : 0;
  }
  return count;
}

void site_block::read_row(std::size_t unit, const field_address& field,
                          std::vector<std::byte>& row) {
  const std::size_t start = row.size();
  row.resize(start + fan_in(unit, field) * sizeof(float));
  for_each_value(unit, field, [next = row.data() + start](const float& value) mutable {
    std::memcpy(next, &value, sizeof(float));
    next += sizeof(float);
  });
}

field_piece site_block::gather(const field_address& field) {
  if (field.what != address_.what) {
    return field_piece::of(members_,
                           [&](std::size_t unit, auto& bytes) { values_.read_row(unit, bytes); });
  }
  const index_range units = units_in(field);
  std::size_t connections = 0;
  for (std::size_t unit = units.first; unit < units.end; ++unit) {
    connections += fan_in(unit, field);
  }
  return field_piece::of(
      members_.first(units.end).subspan(units.first),
      [&](std::size_t index, auto& bytes) { read_row(units.first + index, field, bytes); },
      connections * sizeof(float));
}

index_range site_block::units_in(const field_address& field) const {
  const auto position = [&](std::size_t member) -> std::size_t {
    return std::ranges::lower_bound(members_, member) - members_.begin();
  };
  return {position(field.members.first), position(field.members.end)};
}

void site_block::assign(const query::assign& order) {
  const index_range units = units_in(order.field);
  for (std::size_t unit = units.first; unit < units.end; ++unit) {
    const std::byte* next = assigned_row(*order.values, members_[unit], fan_in(unit, order.field),
                                         order.field.members.first);
    for_each_value(unit, order.field, [next](float& value) mutable {
      std::memcpy(&value, next, sizeof(float));
      next += sizeof(float);
    });
  }
}

std::uint64_t site_block::hash() {
  std::uint64_t sum = 0;
  std::vector<std::byte> row;
  for (field_address field = address_; field.connection_field < field_count_;
       ++field.connection_field) {
    const field_hasher hasher(field, element_of<float>());
    for (std::size_t unit = 0; unit < members_.size(); ++unit) {
      row.clear();
      read_row(unit, field, row);
      sum += hasher.of_row(members_[unit], row);
    }
  }
  return sum;
}

void site_block::check_weights(reply& result) {
  const unit_definition& type = model_->schema().at(address_.layer).definition();
  if (!type.must_stay_finite || !type.commands_site(address_.index)) {
    return;
  }
  bool is_finite = true;
  for (std::size_t unit = 0; unit < members_.size(); ++unit) {
    for_each_value(unit, address_, [&](float weight) { is_finite &= std::isfinite(weight); });
  }
  if (!is_finite) {
    keep_first(result.diverged,
               {{0, address_.layer,
                 "a weight of the site " + excerpt(type.inputs[address_.index]->name)}});
  }
}

void site_block::answer(const query::any& question, reply& result) {
  call_own([&] { type_->settle(); });
  std::visit(overloaded{[&](const query::hash& asked) {
                          result.hash += asked.scope == hash_scope::units_and_sites ? hash() : 0;
                        },
                        [&](const query::finiteness&) { check_weights(result); },
                        [&](const query::gather& asked) {
                          if (holds(asked.field)) {
                            result.pieces.push_back(gather(asked.field));
                          }
                        },
                        [&](const query::assign& asked) {
                          if (holds(asked.field)) {
                            assign(asked);
                          }
                        },
                        [&](const query::set_lanes& asked) { values_.set_lanes(asked.lanes); },
                        [](const auto&) {}},
             question);
}

}  // namespace ganglion
