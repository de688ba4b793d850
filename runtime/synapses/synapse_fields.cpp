// What the host asks of a PE's synapses between steps.

#include <numeric>

#include "population/fields.hpp"
#include "synapses/synapse_store.hpp"

namespace ganglion {

namespace {

/// Of the members that `field` means.
index_range positions_in(const cell_block& block, const field_address& field) {
  const auto position = [&](std::size_t member) -> std::size_t {
    return std::ranges::lower_bound(block.members, member) - block.members.begin();
  };
  return {position(field.members.first), position(field.members.end)};
}

}  // namespace

void synapse_store::for_each_value(const field_address& field,
                                   const std::function<void(std::size_t, std::byte*)>& visit) {
  const cell_block& block = *block_of(field.layer);
  const index_range wanted = positions_in(block, field);
  if (wanted.first == wanted.end) {
    return;
  }
  const auto& covered = model_->schema().at(field.layer).projections_by_input[field.index];
  // No synapse records its place in connection order. It is found by listing them all again, as
  // they were laid down, with a count for each segment.
  std::map<const synapse_group*, std::vector<std::uint32_t>> passed;
  const auto group_of = [&](projection_id id) {
    const auto found = plastic_groups_.find(id);
    return found != plastic_groups_.end() ? found->second : groups_.front().get();
  };
  for_each_fan_in(
      model_->wired(), block, [](projection_id) { return true; }, true,
      [&](std::size_t position, projection_id id, std::span<const drawn_synapse> row) {
        synapse_group& group = *group_of(id);
        std::vector<std::uint32_t>& counts = passed[&group];
        counts.resize(group.rows.segment_count(), UINT32_MAX);
        const bool is_covered = field.bundle ? covered[*field.bundle] == id
                                             : model_->schema().at(id).input == field.index;
        for (const drawn_synapse& each : row) {
          const std::size_t segment = group.rows.find_segment(each);
          const std::span<synapse> own = group.rows.synapses_of(segment);
          if (counts[segment] == UINT32_MAX) {
            counts[segment] = static_cast<std::uint32_t>(
                std::ranges::partition_point(
                    own, [&](synapse one) { return one.cell < block.first_cell; }) -
                own.begin());
          }
          segment_state none;
          segment_state& state = group.plastic ? group.plastic->state_of(segment) : none;
          const std::array<void*, 4> values{&own[counts[segment]++].weight, &state.trace,
                                            &state.arrived, &state.spent};
          if (is_covered && wanted.first <= position && position < wanted.end) {
            visit(position, static_cast<std::byte*>(values[field.connection_field]));
          }
        }
      });
}

field_piece synapse_store::gather(const field_address& field) {
  const cell_block& block = *block_of(field.layer);
  if (field.what == field_address::kind::post_spikes) {
    return field_piece::of(block.members, [&](std::size_t position, std::vector<std::byte>& bytes) {
      for (const auto& [id, group] : plastic_groups_) {
        if (group->target == field.layer && group->plastic->pairs_spikes()) {
          group->plastic->save_target(position, bytes);
        }
      }
    });
  }
  const index_range wanted = positions_in(block, field);
  const std::size_t first = wanted.first;
  const std::size_t end = wanted.end;
  field_piece piece{{block.members.data() + first, block.members.data() + end},
                    std::vector<std::size_t>(end - first)};
  for_each_value(field, [&](std::size_t position, const std::byte* value) {
    piece.bytes.insert(piece.bytes.end(), value, value + sizeof(float));
    piece.row_ends[position - first] += sizeof(float);
  });
  std::partial_sum(piece.row_ends.begin(), piece.row_ends.end(), piece.row_ends.begin());
  return piece;
}

void synapse_store::assign(const field_address& field, const field_values& values) {
  const cell_block& block = *block_of(field.layer);
  if (field.what == field_address::kind::post_spikes) {
    for (std::size_t position = 0; position < block.members.size(); ++position) {
      std::span<const std::byte> row = row_of(values, block.members[position]);
      for (const auto& [id, group] : plastic_groups_) {
        if (group->target == field.layer && group->plastic->pairs_spikes()) {
          group->plastic->load_target(position, row);
        }
      }
    }
    return;
  }
  std::vector<std::size_t> counts(block.members.size());
  for_each_value(field, [&](std::size_t position, std::byte* value) {
    const std::size_t row = block.members[position] - field.members.first;
    if (const std::size_t place = values.row_starts[row] + counts[position]++;
        place < values.row_starts[row + 1]) {
      std::memcpy(value, &values.bytes[place * sizeof(float)], sizeof(float));
    }
  });
  for (auto [position, end] = positions_in(block, field); position < end; ++position) {
    assigned_row(values, block.members[position], counts[position], field.members.first);
  }
}

void synapse_store::fill(const query::fill& asked) {
  const cell_block& block = *block_of(asked.field.layer);
  for_each_value(asked.field, [&](std::size_t position, std::byte* value) {
    if (const auto given = asked.values->find(block.members[position]);
        given != asked.values->end()) {
      std::memcpy(value, given->second.data(), sizeof(float));
    }
  });
}

// Straight from the rows, since a sum needs no order.
std::uint64_t synapse_store::hash() {
  std::vector<std::uint64_t> cell_keys(inputs_.size());
  for (const cell_block& block : blocks_) {
    for (std::size_t input = 0; input < model_->schema().at(block.layer).definition().inputs.size();
         ++input) {
      for (std::size_t position = 0; position < block.members.size(); ++position) {
        cell_keys[block.cell(input, position)] = scramble(
            input << 32U | index_of(model_->schema().id_of(block.layer, block.members[position])));
      }
    }
  }
  std::uint64_t sum = 0;
  for (const auto& group : groups_) {
    for (const unit_id source : group->rows.sources()) {
      for (auto [segment, end] = group->rows.segments_of(source); segment < end; ++segment) {
        std::uint64_t key = scramble(index_of(source) << 16U | group->rows.delay_of(segment));
        if (group->plastic) {
          key = hash_bytes(std::as_bytes(std::span(&group->plastic->state_of(segment), 1)), key);
        }
        for (const synapse& each : group->rows.synapses_of(segment)) {
          sum += scramble((key ^ cell_keys[each.cell]) + std::bit_cast<std::uint32_t>(each.weight));
        }
      }
    }
  }
  return sum;
}

void synapse_store::answer(const query::any& question, query_answer& result) {
  const auto holds = [&](const field_address& field) {
    const bool is_own =
        block_of(field.layer) != nullptr && (field.what == field_address::kind::connections ||
                                             field.what == field_address::kind::post_spikes);
    if (is_own) {
      settle();
    }
    return is_own;
  };
  if (const auto* wanted = std::get_if<query::gather>(&question); wanted && holds(wanted->field)) {
    result.pieces.push_back(gather(wanted->field));
  } else if (const auto* given = std::get_if<query::assign>(&question);
             given && holds(given->field)) {
    assign(given->field, *given->values);
    are_runs_stale_ = true;
  } else if (const auto* filling = std::get_if<query::fill>(&question);
             filling && holds(filling->field)) {
    fill(*filling);
    are_runs_stale_ = true;
  } else if (std::holds_alternative<query::hash>(question)) {
    settle();
    result.hash += hash();
  }
}

std::vector<std::byte> synapse_store::save_spikes() const {
  std::vector<std::byte> bytes;
  const auto append = [&](auto values) {
    std::ranges::copy(std::as_bytes(values), std::back_inserter(bytes));
  };
  append(std::span(&next_step_, 1));
  for (const auto& group : groups_) {
    const std::vector<spike_queue::entry> entries = group->queue.entries();
    const std::uint64_t count = entries.size();
    append(std::span(&count, 1));
    append(std::span(entries));
  }
  return bytes;
}

void synapse_store::load_spikes(std::span<const std::byte> bytes) {
  take_front(bytes, std::span(&next_step_, 1));
  for (const auto& group : groups_) {
    std::uint64_t count = 0;
    take_front(bytes, std::span(&count, 1));
    std::vector<spike_queue::entry> entries(std::min<std::size_t>(count, bytes.size()));
    take_front(bytes, std::span(entries));
    group->queue.assign(group->rows, entries);
  }
}

}  // namespace ganglion
