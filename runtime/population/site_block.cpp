#include "population/site_block.hpp"

#include <ganglion/detail/overloaded.hpp>

#include "kernels/kernels.hpp"
#include "kernels/layout.hpp"
#include "population/flatten.hpp"

namespace ganglion {

site_block::site_block(const model_context& model, layer_id layer, std::size_t input,
                       std::span<const std::uint32_t> members, const latch_layouts& slots)
    : model_(&model),
      address_{layer, field_address::kind::connections, input},
      members_(members),
      connections_(model, layer, input, members, slots),
      value_floats_(model.schema().at(layer).definition().inputs[input]->value_floats),
      values_(value_floats_ * sizeof(float), stride_for(padded_units(members.size()))),
      stamps_(members.size()),
      keys_(model.schema().at(layer).definition().inputs[input]->site_parameters),
      hears_any_source_(model.schema().at(layer).definition().is_free_standing) {
  const auto& inputs = model.schema().at(layer).definition().inputs;
  for (std::size_t other = input + 1; other < inputs.size(); ++other) {
    if (inputs[other]->parent == input) {
      branches_.emplace_back(other, reading{});
    }
  }
  make_type();
}

void site_block::make_type() {
  every_bundle_reaches_every_unit_.reset();
  type_ = model_->types()
              .sites.at(definition().site_type)
              .make({connections_.bundles(), definition().connection_fields, members_.size(),
                     values_.stride() * value_floats_, value_floats_, &keys_});
}

std::string site_block::describe_code() const {
  return fmt::format("in layer {}, the site {} of the type {}",
                     excerpt(model_->net().at(address_.layer).name), excerpt(definition().name),
                     excerpt(definition().site_type));
}

template <class Call>
void site_block::call_own(Call call) const {
  try {
    call();
  } catch (...) {
    rethrow_naming(describe_code());
  }
}

void site_block::hear(std::size_t input, reading value) {
  std::ranges::find(branches_, input, &std::pair<std::size_t, reading>::first)->second = value;
}

std::span<const source_values> site_block::sources_in(const latch_set& latches) {
  sources_.clear();
  for (const channel_id channel : connections_.channels()) {
    sources_.push_back(latches[channel].values());
  }
  for (const auto& branch : branches_) {
    sources_.push_back(branch.second.values);
  }
  return sources_;
}

GANGLION_FLATTEN reading site_block::read(const turn_program::site_use& use, const selection& units,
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
    find_stamps(units, latches);
  }
  return {{values_.floats(), values_.stride()}, &stamps_};
}

const counters& site_block::stamps_of(std::size_t bundle, const latch_set& latches) const {
  const auto channels = connections_.channels();
  return bundle < channels.size() ? latches[channels[bundle]].stamps
                                  : *branches_[bundle - channels.size()].second.stamps;
}

bool site_block::reaches_all_alike(const latch_set& latches) {
  if (!every_bundle_reaches_every_unit_) {
    every_bundle_reaches_every_unit_ =
        std::ranges::all_of(connections_.bundles(), [&](const auto& connections) {
          std::size_t unit = 0;
          while (unit < members_.size() && connections->fan_in(unit) > 0) {
            ++unit;
          }
          return unit == members_.size();
        });
  }
  bool all_alike = *every_bundle_reaches_every_unit_;
  for (std::size_t index = 0; index < connections_.bundles().size(); ++index) {
    all_alike &= stamps_of(index, latches).is_uniform();
  }
  return all_alike;
}

void site_block::find_stamps(const selection& units, const latch_set& latches) {
  const auto stamp_for = [&](std::size_t unit) {
    std::optional<std::uint64_t> oldest;
    std::optional<std::uint64_t> newest;
    for (const std::uint32_t index : connections_.bundles_near(unit)) {
      const counters& stamps = stamps_of(index, latches);
      const connection_row row = connections_.bundles()[index]->row(unit);
      const std::size_t distinct =
          stamps.is_uniform() ? std::min<std::size_t>(row.count, 1) : row.count;
      for (std::size_t j = 0; j < distinct; ++j) {
        const std::uint64_t stamp = stamps[row.slot(j)];
        oldest = std::min(oldest.value_or(always_fresh), stamp);
        if (hears_any_source_ && stamp != always_fresh) {
          newest = std::max(newest.value_or(0), stamp);
        }
      }
    }
    return newest.value_or(oldest.value_or(0));  // A site without connections is never fresh.
  };
  if (reaches_all_alike(latches)) {
    stamps_.set_all(stamp_for(0));
  } else {
    units.for_each([&](std::size_t unit) { stamps_.set(unit, stamp_for(unit)); });
  }
}

void site_block::obey(const command& given, const latch_set& latches) {
  call_own([&] { type_->obey(given, sources_in(latches)); });
}

bool site_block::holds(const field_address& field) const {
  return field.layer == address_.layer && field.index == address_.index &&
         (field.what == address_.what || field.what == field_address::kind::site_values);
}

field_piece site_block::gather(const field_address& field) const {
  return field.what == address_.what
             ? connections_.gather(field)
             : field_piece::of(
                   members_, [&](std::size_t unit, auto& bytes) { values_.read_row(unit, bytes); });
}

std::uint64_t site_block::hash() const {
  std::uint64_t sum = 0;
  std::vector<std::byte> row;
  for (field_address field = address_;
       field.connection_field < definition().connection_fields.size(); ++field.connection_field) {
    const field_hasher hasher(field, element_of<float>());
    for (std::size_t unit = 0; unit < members_.size(); ++unit) {
      row.clear();
      connections_.read_row(unit, field, row);
      sum += hasher.of_row(members_[unit], row);
    }
  }
  return sum;
}

void site_block::check_weights(query_answer& result) const {
  const unit_definition& type = model_->schema().at(address_.layer).definition();
  if (!type.must_stay_finite || !type.commands_site(address_.index)) {
    return;
  }
  bool is_finite = true;
  std::vector<std::byte> row;
  for (std::size_t unit = 0; unit < members_.size(); ++unit, row.clear()) {
    connections_.read_row(unit, address_, row);
    is_finite &= model_->simd().kernels->all_finite(reinterpret_cast<const float*>(row.data()),
                                                    row.size() / sizeof(float));
  }
  if (!is_finite) {
    keep_first(result.diverged,
               {{0, address_.layer,
                 "a weight of the site " + excerpt(type.inputs[address_.index]->name)}});
  }
}

void site_block::answer(const query::any& question, query_answer& result) {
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
                            connections_.assign(asked.field, *asked.values);
                          }
                        },
                        [&](const query::fill& asked) {
                          if (holds(asked.field)) {
                            connections_.fill(asked);
                          }
                        },
                        [&](const query::set_lanes& asked) { values_.set_lanes(asked.lanes); },
                        [&](const query::rewire&) {
                          if (connections_.rewire()) {
                            make_type();
                          }
                        },
                        [](const auto&) {}},
             question);
}

}  // namespace ganglion
