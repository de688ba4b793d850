#include "population/unit_store.hpp"

#include <ganglion/detail/overloaded.hpp>

#include "kernels/kernels.hpp"
#include "kernels/layout.hpp"

namespace ganglion {

using kind = field_address::kind;

unit_store::unit_store(const model_context& model, layer_id layer,
                       std::span<const std::uint32_t> members, unit_definition& definition)
    : model_(&model),
      layer_(layer),
      members_(members),
      definition_(&definition),
      posted_(definition.fields.size(), counters(members.size())),
      used_(definition.inputs.size(), counters(members.size())),
      fire_counts_(members.size()),
      clamps_(members.size()) {
  columns_.resize(definition.fields.size());
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    initialise(field);
  }
  set_lanes(1);
}

void unit_store::initialise(std::size_t index) {
  const field_definition& field = *definition_->fields[index];
  columns_[index] = column(field.element.size, stride());
  if (field.element == element_of<float>()) {
    draw_initial_values(model_->net(), layer_, field.name, field.fallback, model_->seed(), members_,
                        columns_[index].floats());
  }
}

void unit_store::reset() {
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    if (definition_->fields[field]->role != field_role::property) {
      initialise(field);
      posted_[field].set_all(0);
    }
  }
  if (definition_->starts_fresh) {
    std::ranges::for_each(used_, [](counters& stamps) { stamps.set_all(0); });
  }
  clamps_.set_all(0);
  set_lanes(lanes_);
}

bool unit_store::is_changed_by(const std::function<void()>& change) {
  const std::vector<column> before = columns_;
  change();
  const bool is_changed = columns_ != before;
  // In place, since the unit type points to the columns.
  for (std::size_t field = 0; is_changed && field < columns_.size(); ++field) {
    std::ranges::copy(before[field].bytes(), columns_[field].at(0, 0));
  }
  return is_changed;
}

bool unit_store::is_finite(std::size_t field, const selection& units) const {
  const column& values = columns_[field];
  const element_type& element = definition_->fields[field]->element;
  const bool is_float = values.element_bytes() == sizeof(float) && element == element_of<float>();
  if (!is_float && (values.element_bytes() != sizeof(double) || element != element_of<double>())) {
    return true;
  }
  const auto is_finite_run = [&](std::size_t lane, std::size_t first, std::size_t count) {
    const std::byte* start = values.at(lane, first);
    return is_float
               ? model_->simd().kernels->all_finite(reinterpret_cast<const float*>(start), count)
               : std::ranges::all_of(std::span(reinterpret_cast<const double*>(start), count),
                                     [](double value) { return std::isfinite(value); });
  };
  if (units.count() == members_.size()) {
    return is_finite_run(0, 0, values.lanes() * values.stride());  // The padding is zeros.
  }
  bool finite = true;
  for (std::size_t lane = 0; lane < values.lanes(); ++lane) {
    for (const index_range run : units.runs()) {
      finite &= is_finite_run(lane, run.first, run.end - run.first);
    }
  }
  return finite;
}

std::size_t unit_store::stride() const {
  return stride_for(padded_units(members_.size()));
}

void unit_store::set_lanes(std::size_t lanes) {
  lanes_ = lanes;
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    field_definition& field = *definition_->fields[index];
    columns_[index].set_lanes(field.role == field_role::property ? 1 : lanes);
    field.data = columns_[index].at(0, 0);
  }
}

bool unit_store::holds(const field_address& field) const {
  return field.layer == layer_ && field.what != kind::connections &&
         field.what != kind::site_values && field.what < kind::leads;
}

counters& unit_store::record(const field_address& field) {
  if (field.what == kind::fire_counts || field.what == kind::clamps) {
    return field.what == kind::clamps ? clamps_ : fire_counts_;
  }
  return (field.what == kind::posted_stamps ? posted_ : used_)[field.index];
}

field_piece unit_store::gather(const field_address& field) {
  if (field.what != kind::column) {
    return gather_counters(record(field), members_);
  }
  return field_piece::of(members_, [&](std::size_t index, std::vector<std::byte>& bytes) {
    columns_[field.index].read_row(index, bytes);
  });
}

void unit_store::assign(const field_address& field, const field_values& values) {
  if (field.what != kind::column) {
    return assign_counters(record(field), members_, values);
  }
  column& target = columns_[field.index];
  for (std::size_t index = 0; index < members_.size(); ++index) {
    target.write_row(index, assigned_row(values, members_[index], target.lanes()));
  }
}

void unit_store::fill(const query::fill& asked) {
  asked.for_each_among(members_, [&](std::size_t index, const std::byte* value) {
    if (asked.field.what != kind::column) {
      std::uint64_t count = 0;
      std::memcpy(&count, value, sizeof(count));
      return record(asked.field).set(index, count);
    }
    column& target = columns_[asked.field.index];
    for (std::size_t lane = 0; lane < target.lanes(); ++lane) {
      std::memcpy(target.at(lane, index), value, target.element_bytes());
    }
  });
}

void unit_store::copy(const query::copy& asked) {
  column& values = columns_[asked.field.index];
  const std::size_t size = values.element_bytes();
  for (std::size_t first = 0, end = 0; first < members_.size(); first = end) {
    // Members rise, so one look tells whether all the rest are neighbours.
    const bool is_last_run = members_.back() - members_[first] == members_.size() - 1 - first;
    end = is_last_run ? members_.size() : first + 1;
    while (end < members_.size() && members_[end] == members_[end - 1] + 1) {
      ++end;
    }
    const std::size_t offset = members_[first] * size;
    if (asked.source != nullptr) {
      std::memcpy(values.at(0, first), asked.source + offset, (end - first) * size);
    } else {
      std::memcpy(asked.target + offset, values.at(0, first), (end - first) * size);
    }
  }
}

std::uint64_t unit_store::hash(hash_scope scope) const {
  std::uint64_t sum = 0;
  std::vector<std::byte> row;
  for (std::size_t field = 0; field < columns_.size(); ++field) {
    if (scope == hash_scope::units && definition_->fields[field]->is_scratch) {
      continue;
    }
    const column& values = columns_[field];
    const element_type element = definition_->fields[field]->element;
    const field_hasher hasher({layer_, kind::column, field}, element);
    if (element == element_of<float>()) {
      for (std::size_t lane = 0; lane < values.lanes(); ++lane) {
        sum += hasher.of_floats(members_, lane, values.floats() + lane * values.stride(),
                                *model_->simd().kernels);
      }
      continue;
    }
    for (std::size_t index = 0; index < members_.size(); ++index) {
      row.clear();
      values.read_row(index, row);
      sum += hasher.of_row(members_[index], row);
    }
  }
  return sum;
}

void unit_store::answer(const query::any& question, query_answer& result) {
  std::visit(overloaded{[&](const query::hash& asked) { result.hash += hash(asked.scope); },
                        [&](const query::gather& asked) {
                          if (holds(asked.field)) {
                            result.pieces.push_back(gather(asked.field));
                          }
                        },
                        [&](const query::assign& asked) {
                          if (holds(asked.field)) {
                            assign(asked.field, *asked.values);
                          }
                        },
                        [&](const query::fill& asked) {
                          if (holds(asked.field)) {
                            fill(asked);
                          }
                        },
                        [&](const query::copy& asked) {
                          if (holds(asked.field)) {
                            copy(asked);
                          }
                        },
                        [&](const query::set_lanes& asked) { set_lanes(asked.lanes); },
                        [](const auto&) {}},
             question);
}

}  // namespace ganglion
