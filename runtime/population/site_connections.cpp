#include "population/site_connections.hpp"

#include <cstring>

namespace ganglion {

namespace {

/// Each moves the rows after it, so for more it is quicker to build the bundle anew.
constexpr std::size_t replaced_rows_max = 256;

/// Each field's values of one unit, field after field.
std::vector<float> copy_row(const bundle& source, std::size_t unit, std::size_t fields) {
  const connection_row row = source.row(unit);
  std::vector<float> values;
  values.reserve(fields * row.count);
  for (std::size_t at = 0; at < fields * row.count; ++at) {
    values.push_back(source.field(at / row.count)[row.position(at % row.count)]);
  }
  return values;
}

/// Gives the connections that have survived an edit the values that `copy_row` took before it.
void carry_over(std::span<const float> values, std::span<const connection> before,
                std::span<const connection> after, bundle& target, std::size_t unit) {
  const connection_row row = target.row(unit);
  for_each_survivor(before, after, [&](std::size_t was, std::size_t now) {
    for (std::size_t field = 0; field * before.size() < values.size(); ++field) {
      target.field(field)[row.position(now)] = values[field * before.size() + was];
    }
  });
}

}  // namespace

site_connections::site_connections(const model_context& model, layer_id layer, std::size_t input,
                                   std::span<const std::uint32_t> members,
                                   const latch_layouts& slots)
    : model_(&model),
      layer_(layer),
      input_(input),
      members_(members),
      slots_(&slots),
      field_count_(model.schema().at(layer).definition().inputs[input]->connection_fields.size()) {
  add_projections();
  for (const auto& branch : model.schema().at(layer).definition().inputs) {
    if (branch->parent == input) {
      bundles_.push_back(
          make_branch_bundle(branch->weight, members.size(), field_count_, *model.simd().kernels));
    }
  }
  index_bundles();
}

bundle_setup site_connections::setup_for(projection_id id) const {
  // A user's site may keep rows, or index the weights itself. The built-in sum does neither.
  return {model_->wired().wirings()[index_of(id)],
          members_,
          (*slots_)[index_of(model_->net().at(id).source)],
          field_count_,
          model_->simd().kernels,
          model_->schema().at(layer_).definition().inputs[input_]->site_type == "sum"};
}

void site_connections::add_projections() {
  for (const projection_id id : std::span(projections()).subspan(channels_.size())) {
    const bundle_setup setup = setup_for(id);
    bundles_.insert(bundles_.begin() + std::ssize(channels_), make_bundle(setup));
    channels_.push_back(model_->net().at(id).source);
    slots_used_.push_back(setup.slots);
  }
}

void site_connections::index_bundles() {
  near_.assign(members_.size() / run_units + 1, {});
  for (std::uint32_t index = 0; index < bundles_.size(); ++index) {
    const index_range reach = bundles_[index]->reach();
    for (std::size_t run = reach.first / run_units; run * run_units < reach.end; ++run) {
      near_[run].push_back(index);
    }
  }
}

bool site_connections::rewire() {
  bool has_changed = channels_.size() < projections().size();
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    const projection_id id = projections()[index];
    const rewiring* change = model_->rewiring_of(id);
    const bool has_same_slots = slots_used_[index] == (*slots_)[index_of(channels_[index])];
    if (!has_same_slots || (change != nullptr && !try_to_replace_rows(index, *change))) {
      rebuild(index, change != nullptr ? *change->before : model_->wiring(id));
    }
    has_changed |= !has_same_slots || change != nullptr;
  }
  if (has_changed) {
    add_projections();
    index_bundles();
  }
  return has_changed;
}

bool site_connections::try_to_replace_rows(std::size_t index, const rewiring& change) {
  std::vector<std::size_t> units;
  for (const std::uint32_t member : change.targets) {
    if (std::ranges::binary_search(members_, member)) {
      units.push_back(std::ranges::lower_bound(members_, member) - members_.begin());
    }
  }
  if (change.is_whole || units.size() > replaced_rows_max) {
    return false;
  }
  const wiring& wires = model_->wiring(projections()[index]);
  bundle& store = *bundles_[index];
  std::vector<connection> before;
  std::vector<connection> after;
  for (const std::size_t unit : units) {
    change.before->connections_of(members_[unit], before);
    wires.connections_of(members_[unit], after);
    std::vector<std::uint32_t> slots(after.size());
    std::ranges::transform(after, slots.begin(), [&](const connection& one) {
      return slots_used_[index]->slot_of(one.source);
    });
    const std::vector<float> values = copy_row(store, unit, field_count_);
    if (!store.try_to_replace_row(unit, slots)) {
      return false;
    }
    for (std::size_t j = 0; j < after.size(); ++j) {
      store.field(0)[store.row(unit).position(j)] = wires.weight(members_[unit], after[j]);
    }
    carry_over(values, before, after, store, unit);
  }
  return true;
}

void site_connections::rebuild(std::size_t index, const wiring& before) {
  const bundle_setup setup = setup_for(projections()[index]);
  const std::unique_ptr<bundle> old = std::exchange(bundles_[index], make_bundle(setup));
  slots_used_[index] = setup.slots;
  std::vector<connection> was;
  std::vector<connection> now;
  for (auto [unit, end] = old->reach(); unit < end && !old->is_shared(); ++unit) {
    before.connections_of(members_[unit], was);
    setup.wires->connections_of(members_[unit], now);
    carry_over(copy_row(*old, unit, field_count_), was, now, *bundles_[index], unit);
  }
}

template <class Visit>
void site_connections::for_each_bundle(std::size_t unit, const field_address& field,
                                       Visit visit) const {
  for (const std::uint32_t index : bundles_near(unit)) {
    if (!bundles_[index]->is_shared() && field.bundle.value_or(index) == index) {
      visit(*bundles_[index]);
    }
  }
}

template <class Visit>
void site_connections::for_each_row(std::size_t unit, const field_address& field,
                                    Visit visit) const {
  for_each_bundle(unit, field, [&](bundle& store) { visit(store, store.row(unit)); });
}

std::size_t site_connections::fan_in(std::size_t unit, const field_address& field) const {
  std::size_t count = 0;
  for_each_bundle(unit, field, [&](const bundle& store) { count += store.fan_in(unit); });
  return count;
}

index_range site_connections::units_in(const field_address& field) const {
  const auto position = [&](std::size_t member) -> std::size_t {
    return std::ranges::lower_bound(members_, member) - members_.begin();
  };
  return {position(field.members.first), position(field.members.end)};
}

// This and `assign` take each row by value, or every byte that is written could be a part of it.
void site_connections::read_row(std::size_t unit, const field_address& field,
                                std::vector<std::byte>& row) const {
  for_each_row(unit, field, [&](const bundle& store, const connection_row own) {
    const float* const values = store.field(field.connection_field);
    row.resize(row.size() + own.count * sizeof(float));
    std::byte* const start = row.data() + row.size() - own.count * sizeof(float);
    for (std::size_t j = 0; j < own.count; ++j) {
      std::memcpy(start + j * sizeof(float), values + own.position(j), sizeof(float));
    }
  });
}

field_piece site_connections::gather(const field_address& field) const {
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

void site_connections::assign(const field_address& field, const field_values& values) {
  for (auto [unit, end] = units_in(field); unit < end; ++unit) {
    const std::byte* next =
        assigned_row(values, members_[unit], fan_in(unit, field), field.members.first);
    for_each_row(unit, field, [&](bundle& store, const connection_row own) {
      float* const stored = store.field(field.connection_field);
      for (std::size_t j = 0; j < own.count; ++j, next += sizeof(float)) {
        std::memcpy(stored + own.position(j), next, sizeof(float));
      }
    });
  }
}

void site_connections::fill(const query::fill& asked) {
  asked.for_each_among(members_, [&](std::size_t unit, const std::byte* value) {
    for_each_row(unit, asked.field, [&](bundle& store, const connection_row own) {
      float* const stored = store.field(asked.field.connection_field);
      for (std::size_t j = 0; j < own.count; ++j) {
        std::memcpy(stored + own.position(j), value, sizeof(float));
      }
    });
  });
}

}  // namespace ganglion
