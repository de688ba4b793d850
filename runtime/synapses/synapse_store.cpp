#include "synapses/synapse_store.hpp"

#include "kernels/layout.hpp"

namespace ganglion {

namespace {

bool is_static(const projection& description) {
  return std::holds_alternative<std::monostate>(description.plasticity);
}

}  // namespace

synapse_store::synapse_store(const model_context& model, std::vector<cell_block> blocks)
    : model_(&model), blocks_(std::move(blocks)) {
  std::size_t cells = 0;
  for (cell_block& block : blocks_) {
    block.first_cell = static_cast<std::uint32_t>(cells);
    block.stride = static_cast<std::uint32_t>(stride_for(padded_units(block.members.size())));
    cells += block.stride *
             std::max<std::size_t>(model.schema().at(block.layer).definition().inputs.size(), 1);
    if (cells > UINT32_MAX) {
      throw run_error("one PE's neurons have more than 2^32 inputs; use more PEs");
    }
  }
  inputs_.resize(cells);
  groups_.push_back(std::make_unique<synapse_group>(synapse_group{synapse_rows(
      model.wired(), blocks_, [&](projection_id id) { return is_static(model.net().at(id)); })}));
  runs_ = weight_runs::of(groups_.front()->rows);
  for (const cell_block& block : blocks_) {
    for (const auto& of_input : model.schema().at(block.layer).projections_by_input) {
      for (const projection_id id : of_input) {
        if (!is_static(model.net().at(id))) {
          add_plastic_group(block, id);
        }
      }
    }
    for (std::size_t number = 0; number < model.net().at(block.layer).background.size(); ++number) {
      backgrounds_.emplace_back(model.wired(), block, number);
    }
  }
}

void synapse_store::add_plastic_group(const cell_block& block, projection_id id) {
  synapse_group& group =
      *groups_.emplace_back(std::make_unique<synapse_group>(synapse_group{synapse_rows(
          model_->wired(), {&block, 1}, [id](projection_id other) { return other == id; })}));
  group.plastic.emplace(model_->net().at(id).plasticity, model_->net().time_step(), group.rows,
                        block.cell(model_->schema().at(id).input, 0), block.members.size());
  group.target = block.layer;
  plastic_groups_[id] = &group;
}

const cell_block* synapse_store::block_of(layer_id layer) const {
  const auto found = std::ranges::lower_bound(blocks_, layer, {}, &cell_block::layer);
  return found != blocks_.end() && found->layer == layer ? &*found : nullptr;
}

std::vector<unit_id> synapse_store::sources() const {
  std::vector<unit_id> all;
  for (const auto& group : groups_) {
    std::vector<unit_id> joined;
    std::ranges::set_union(all, group->rows.sources(), std::back_inserter(joined));
    all = std::move(joined);
  }
  return all;
}

delay_range synapse_store::delays() const {
  delay_range all;
  for (const auto& group : groups_) {
    all.include(group->rows.delays());
  }
  return all;
}

void synapse_store::go_to(std::uint32_t next_step, std::uint32_t longest_delay) {
  if (next_step != next_step_) {
    settle();
  }
  next_step_ = next_step;
  longest_delay_ = longest_delay;
}

bool synapse_store::accept(spike arrived, bool skips_the_past) {
  bool is_late = false;
  for (const auto& group : groups_) {
    is_late |= group->queue.accept(group->rows, arrived, next_step_, skips_the_past);
  }
  return is_late;
}

void synapse_store::forget_spikes() {
  for (const auto& group : groups_) {
    group->queue = {};
  }
}

std::uint64_t synapse_store::deliver_static(synapse_group& group) {
  if (std::exchange(are_runs_stale_, false)) {
    runs_.reset();
    runs_ = weight_runs::of(group.rows);
  }
  return runs_ ? runs_->deliver(group.due, inputs_.data())
               : delivery_.deliver(group.rows, group.due, inputs_.data());
}

std::uint64_t synapse_store::begin_step() {
  events_in_step_ = 0;
  for (const auto& group : groups_) {
    group->queue.take_due(group->rows, next_step_, group->due);
    if (!group->plastic) {
      events_in_step_ += group->due.empty() ? 0 : deliver_static(*group);
      continue;
    }
    for (const std::uint32_t segment : group->due) {
      group->plastic->deliver(segment, next_step_, inputs_.data());
      events_in_step_ += group->rows.synapses_of(segment).size();
    }
  }
  for (const background_train& train : backgrounds_) {
    train.add(next_step_, inputs_.data(), *model_->simd().kernels);
  }
  return events_in_step_;
}

void synapse_store::clear_inputs() {
  if (!backgrounds_.empty() || events_in_step_ > inputs_.size() / 16) {
    std::ranges::fill(inputs_, 0.0F);
    return;
  }
  for (const auto& group : groups_) {
    for (const std::uint32_t segment : group->due) {
      for (const synapse& each : group->rows.synapses_of(segment)) {
        inputs_[each.cell] = 0;
      }
    }
  }
}

void synapse_store::end_step(std::span<const spike_event> fired) {
  clear_inputs();
  for (const auto& group : std::span(groups_).subspan(1)) {
    for (const spike_event& each : group->plastic->pairs_spikes() ? fired : fired.first(0)) {
      if (each.layer == group->target) {
        group->plastic->note_spike(block_of(each.layer)->position_of(each.member), next_step_);
      }
    }
    if (group->plastic->is_full()) {
      group->plastic->settle(next_step_, longest_delay_);
    }
  }
  ++next_step_;
  is_settled_ = false;
}

void synapse_store::settle() {
  if (!std::exchange(is_settled_, true)) {
    for (const auto& group : std::span(groups_).subspan(1)) {
      group->plastic->settle(next_step_ - 1, longest_delay_);
    }
  }
}

}  // namespace ganglion
