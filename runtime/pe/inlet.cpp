#include "pe/inlet.hpp"

#include "kernels/layout.hpp"

namespace ganglion {

inlet::inlet(const partitioned_model& model, channel_id channel, node_id pe, latch& target)
    : model_(&model),
      id_(channel),
      channel_(&model.schema().at(channel)),
      pe_(pe),
      latch_(&target),
      must_subscribe_(std::ranges::none_of(
          model.whole_readers(channel),
          [&](node_range readers) { return readers.first <= pe && pe < readers.end; })),
      slots_{channel_->width} {
  if (must_subscribe_) {
    find_sources_read();
  }
  // Other latches take their layout from a packet. None is empty, so each has an address.
  const bool is_assembled = std::holds_alternative<channel::output>(model.net().at(channel));
  target.assembled =
      column(channel_->element.size, is_assembled ? stride_for(slots_.count) : slots_.count);
  target.lane_stride = channel_->per_lane ? target.assembled.stride() : 0;
  target.stamps = stamps_heard_ = counters(slots_.count);
  if (const auto* constant = std::get_if<channel::constant>(&model.net().at(channel))) {
    *target.assembled.floats() = constant->value;
    target.stamps.set_all(always_fresh);
  }
}

// A PE that reads most of a channel takes all of it, and so shares one multicast with the others.
// Slot routing has no multicast, and no path from a unit that is not read.
void inlet::find_sources_read() {
  std::vector<bool> is_read(channel_->width);
  std::vector<std::uint32_t> read;
  std::vector<connection> row;
  const auto& projections = model_->net().projections();
  for (std::size_t index = 0; index < projections.size(); ++index) {
    if (projections[index].source != id_) {
      continue;
    }
    const wiring& wires = model_->wiring(id_at<projection_id>(index));
    for (const std::uint32_t member : model_->members_on(projections[index].target, pe_)) {
      wires.connections_of(member, row);
      for (const connection& one : row) {
        if (!is_read[one.source]) {
          is_read[one.source] = true;
          read.push_back(one.source);
        }
      }
      if (model_->slot_routing() != nullptr ? read.size() == channel_->width
                                            : 4 * read.size() > 3 * channel_->width) {
        return;
      }
      if (wires.has_one_row() && !row.empty()) {
        break;
      }
    }
  }
  slots_ = {read.size(), std::move(read)};
  std::ranges::sort(slots_.sources);
  std::map<node_id, std::vector<std::uint32_t>> by_publisher;
  for (std::uint32_t slot = 0; slot < slots_.count; ++slot) {
    by_publisher[model_->owner(channel_->layer, slots_.sources[slot])].push_back(slot);
  }
  for (auto& [publisher, slots] : by_publisher) {
    publishers_.push_back(publisher);
    slots_by_publisher_.push_back(std::move(slots));
  }
}

std::span<const node_id> inlet::publishers() const {
  return slots_.count == channel_->width ? model_->holders(channel_->layer) : publishers_;
}

std::span<const std::uint32_t> inlet::slots_from(node_id publisher) const {
  if (slots_.count == channel_->width) {
    return model_->members_on(channel_->layer, publisher);
  }
  return slots_by_publisher_[std::ranges::lower_bound(publishers_, publisher) -
                             publishers_.begin()];
}

std::size_t inlet::subscribe(node& sender) const {
  if (!must_subscribe_) {
    return 0;
  }
  for (const node_id publisher : publishers()) {
    const auto members = model_->members_on(channel_->layer, publisher);
    content::subscription request{id_};
    if (slots_from(publisher).size() < members.size()) {
      std::vector<std::uint32_t> positions;
      for (const std::uint32_t slot : slots_from(publisher)) {
        const auto found = std::ranges::lower_bound(members, slots_.sources[slot]);
        positions.push_back(static_cast<std::uint32_t>(found - members.begin()));
      }
      request.positions = std::make_shared<const std::vector<std::uint32_t>>(std::move(positions));
    }
    sender.handle({.source = pe_, .targets = to_node(publisher), .content = std::move(request)});
  }
  return publishers().size();
}

void inlet::set_lanes(std::size_t lanes) {
  if (channel_->per_lane) {
    latch_->adopted = {};
  }
  if (std::holds_alternative<channel::output>(model_->net().at(id_))) {
    latch_->assembled.set_lanes(lanes);
  }
}

void inlet::store(node_id publisher, const content::posting& posting) {
  if (posting.count == 0) {
    return;
  }
  const arrival& arrived = arrivals_.emplace_back(arrival{slots_from(publisher), &posting});
  column& target = latch_->assembled;
  const std::size_t size = target.element_bytes();
  const bool is_one_run = arrived.slot(posting.count - 1) - arrived.slot(0) == posting.count - 1;
  for (std::size_t lane = 0; lane < target.lanes(); ++lane) {
    const std::byte* values = posting.values.data() + lane * posting.count * size;
    if (is_one_run) {
      std::memcpy(target.at(lane, arrived.slot(0)), values, posting.count * size);
      continue;
    }
    for (std::size_t value = 0; value < posting.count; ++value) {
      std::memcpy(target.at(lane, arrived.slot(value)), values + value * size, size);
    }
  }
}

void inlet::commit() {
  if (arrivals_.empty()) {
    return;
  }
  const std::uint64_t stamp = arrivals_.front().posting->stamp;
  std::size_t stamped_alike = 0;
  for (const arrival& arrived : arrivals_) {
    const content::posting& posting = *arrived.posting;
    stamped_alike += !posting.stamps && posting.stamp == stamp ? posting.count : 0;
  }
  if (stamped_alike == slots_.count) {
    latch_->stamps.set_all(stamp);
    arrivals_.clear();
  }
  for (const arrival& arrived : arrivals_) {
    const content::posting& posting = *arrived.posting;
    for (std::size_t value = 0; value < posting.count; ++value) {
      latch_->stamps.set(arrived.slot(value),
                         posting.stamps ? (*posting.stamps)[value] : posting.stamp);
    }
  }
  arrivals_.clear();
}

void inlet::store_latest(node_id publisher, const content::posting& posting, std::uint64_t since,
                         std::uint64_t now) {
  store(publisher, posting);
  for (std::size_t value = 0; value < posting.count; ++value) {
    const std::uint32_t slot = arrivals_.back().slot(value);
    const std::uint64_t stamp = posting.stamps ? (*posting.stamps)[value] : posting.stamp;
    if (stamp > std::max(since, stamps_heard_[slot])) {
      stamps_heard_.set(slot, stamp);
      latch_->stamps.set(slot, now);
    }
  }
  arrivals_.clear();
}

void inlet::adopt(payload values, std::uint64_t stamp) {
  latch_->adopted = std::move(values);
  latch_->adopted_offset = 0;
  latch_->stamps.set_all(stamp);
}

void inlet::adopt_next_step(std::uint64_t stamp) {
  const content::fed& train = waiting_.front();
  if (steps_adopted_ == 0) {
    latch_->adopted = train.values;
  }
  latch_->adopted_offset = steps_adopted_ * (train.values.size() / train.steps);
  latch_->stamps.set_all(stamp);
  if (++steps_adopted_ == train.steps) {
    waiting_.pop_front();
    steps_adopted_ = 0;
  }
}

}  // namespace ganglion
