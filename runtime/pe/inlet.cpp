#include "pe/inlet.hpp"

#include <utility>

#include "kernels/layout.hpp"
#include "pe/event_coding.hpp"

namespace ganglion {

inlet::inlet(const partitioned_model& model, channel_id channel, node_id pe, latch_set& latches,
             inlet* earlier)
    : model_(&model),
      id_(channel),
      source_(model.schema().at(channel).layer),
      width_(model.schema().at(channel).width),
      pe_(pe),
      latches_(&latches),
      must_subscribe_(!holds(model.whole_readers(channel), pe)),
      census_(model, channel, pe) {
  latch_layout layout{width_};
  if (must_subscribe_ && earlier != nullptr &&
      model.change_of(channel) == partitioned_model::channel_change::some_rows) {
    census_ = std::move(earlier->census_);
    layout = census_.follow_edits(*earlier->slots_);
  } else if (must_subscribe_) {
    layout = census_.survey();
  }
  slots_ = earlier != nullptr && *earlier->slots_ == layout
               ? earlier->slots_
               : std::make_shared<const latch_layout>(std::move(layout));

  const counters stamps_before = std::move(target().stamps);
  // Other latches take their layout from a packet. None is empty, so each has an address.
  const bool is_assembled = std::holds_alternative<channel::output>(model.net().at(channel));
  if (is_assembled) {
    find_publishers();
  }
  must_subscribe_ &= is_assembled;  // The host finds a PE's part of a feed by itself.
  const channel_schema& values = model.schema().at(channel);
  target() = latch();
  target().assembled =
      column(values.element.size,
             is_assembled ? stride_for(slots_->count) : std::max<std::size_t>(slots_->count, 1));
  target().lane_stride = values.per_lane ? target().assembled.stride() : 0;
  target().stamps = stamps_heard_ = counters(slots_->count);
  if (const auto* constant = std::get_if<channel::constant>(&model.net().at(channel))) {
    *target().assembled.floats() = constant->value;
    target().stamps.set_all(always_fresh);
  } else if (earlier != nullptr && earlier->has_own_stamps_) {
    take_over_stamps(*earlier, stamps_before);
  }
}

void inlet::take_over_stamps(const inlet& earlier, const counters& own) {
  has_own_stamps_ = true;
  const latch_layout& before = *earlier.slots_;
  for (std::uint32_t slot = 0; slot < slots_->count; ++slot) {
    const std::uint32_t source = slots_->source_of(slot);
    if (const std::uint32_t old = before.slot_of(source);
        old < before.count && before.source_of(old) == source) {
      target().stamps.set(slot, own[old]);
      stamps_heard_.set(slot, earlier.stamps_heard_[old]);
    }
  }
}

void inlet::find_publishers() {
  std::map<node_id, std::vector<std::uint32_t>> by_publisher;
  for (std::uint32_t slot = 0; slot < slots_->sources.size(); ++slot) {
    by_publisher[model_->owner(source_, slots_->sources[slot])].push_back(slot);
  }
  for (auto& [publisher, slots] : by_publisher) {
    publishers_.push_back(publisher);
    slots_by_publisher_.push_back(std::move(slots));
  }
}

std::span<const node_id> inlet::publishers() const {
  return slots_->count == width_ ? model_->holders(source_) : publishers_;
}

std::span<const std::uint32_t> inlet::slots_from(node_id publisher) const {
  if (slots_->count == width_) {
    return model_->members_on(source_, publisher);
  }
  return slots_by_publisher_[std::ranges::lower_bound(publishers_, publisher) -
                             publishers_.begin()];
}

std::size_t inlet::subscribe(node& sender) const {
  if (!must_subscribe_) {
    return 0;
  }
  for (const node_id publisher : publishers()) {
    const auto members = model_->members_on(source_, publisher);
    content::subscription request{id_};
    if (slots_from(publisher).size() < members.size()) {
      std::vector<std::uint32_t> positions;
      for (const std::uint32_t slot : slots_from(publisher)) {
        const auto found = std::ranges::lower_bound(members, slots_->sources[slot]);
        positions.push_back(static_cast<std::uint32_t>(found - members.begin()));
      }
      request.positions = std::make_shared<const std::vector<std::uint32_t>>(std::move(positions));
    }
    sender.handle({.source = pe_, .targets = to_node(publisher), .content = std::move(request)});
  }
  return publishers().size();
}

void inlet::set_lanes(std::size_t lanes) {
  if (model_->schema().at(id_).per_lane) {
    target().adopted = {};
  }
  if (std::holds_alternative<channel::output>(model_->net().at(id_))) {
    target().assembled.set_lanes(lanes);
  }
}

void inlet::store(node_id publisher, const content::posting& posting) {
  if (posting.count == 0) {
    return;
  }
  const arrival& arrived = arrivals_.emplace_back(arrival{slots_from(publisher), &posting});
  column& values_held = target().assembled;
  const std::size_t size = values_held.element_bytes();
  const bool is_one_run = arrived.slot(posting.count - 1) - arrived.slot(0) == posting.count - 1;
  if (posting.coding != value_coding::all) {
    return store_events(arrived, is_one_run);
  }
  if (size == sizeof(float) && posting.count < floats_worth_a_call) {
    for (std::size_t value = 0; value < posting.count; ++value) {
      copy_floats(values_held.lanes(), posting.values.data() + value * size, posting.count,
                  values_held.at(0, arrived.slot(value)), values_held.stride());
    }
    return;
  }
  for (std::size_t lane = 0; lane < values_held.lanes(); ++lane) {
    const std::byte* values = posting.values.data() + lane * posting.count * size;
    if (is_one_run) {
      std::memcpy(values_held.at(lane, arrived.slot(0)), values, posting.count * size);
      continue;
    }
    for (std::size_t value = 0; value < posting.count; ++value) {
      std::memcpy(values_held.at(lane, arrived.slot(value)), values + value * size, size);
    }
  }
}

void inlet::store_events(const arrival& arrived, bool is_one_run) {
  column& held = target().assembled;
  const std::uint32_t count = arrived.posting->count;
  for (std::size_t lane = 0; lane < held.lanes(); ++lane) {
    float* const values = held.floats() + lane * held.stride();
    std::fill_n(values + arrived.slot(0), is_one_run ? count : 0, 0.0F);
    for (std::size_t value = 0; !is_one_run && value < count; ++value) {
      values[arrived.slot(value)] = 0;
    }
  }
  for_each_event(*arrived.posting, [&](std::uint32_t place, float value) {
    const std::uint32_t lane = place < count ? 0 : place / count;
    held.floats()[lane * held.stride() + arrived.slot(place - lane * count)] = value;
  });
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
  if (stamped_alike == slots_->count && !has_own_stamps_) {
    target().stamps.set_all(stamp);
    arrivals_.clear();
  }
  for (const arrival& arrived : arrivals_) {
    const content::posting& posting = *arrived.posting;
    for (std::size_t value = 0; value < posting.count; ++value) {
      const std::uint32_t slot = arrived.slot(value);
      const std::uint64_t posted = posting.stamps ? (*posting.stamps)[value] : posting.stamp;
      if (!has_own_stamps_) {
        target().stamps.set(slot, posted);
      } else if (posted != stamps_heard_[slot]) {
        target().stamps.set(slot, posted);
        stamps_heard_.set(slot, posted);
      }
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
      target().stamps.set(slot, now);
    }
  }
  arrivals_.clear();
}

void inlet::keep_own_stamps() {
  if (!std::exchange(has_own_stamps_, true)) {
    stamps_heard_ = target().stamps;
  }
}

saved_latch inlet::save() const {
  const latch& held = target();
  saved_latch saved{id_, {held.assembled.bytes().begin(), held.assembled.bytes().end()}};
  if (!held.adopted.empty()) {  // Of a train of feeds, the last step.
    saved.adopted = held.adopted.last(held.adopted.size() - held.adopted_offset);
  }
  saved.stamps = held.stamps.list();
  saved.stamps_heard = has_own_stamps_ ? stamps_heard_.list() : saved.stamps_heard;
  return saved;
}

void inlet::load(const saved_latch& saved) {
  latch& held = target();
  if (saved.assembled.size() != held.assembled.bytes().size()) {
    throw run_error("a saved latch does not fit " + model_->schema().at(id_).name);
  }
  std::ranges::copy(saved.assembled, held.assembled.at(0, 0));
  held.adopted = saved.adopted;
  held.adopted_offset = 0;
  held.stamps.assign(saved.stamps);
  has_own_stamps_ = !saved.stamps_heard.empty();
  stamps_heard_.assign(saved.stamps_heard);
}

void inlet::adopt_result(payload values, std::uint64_t stamp, std::uint64_t own) {
  const bool is_known = has_own_stamps_ && stamps_heard_[0] == stamp;
  adopt(std::move(values), is_known ? target().stamps[0] : own);
  stamps_heard_.set_all(stamp);
}

void inlet::adopt(payload values, std::uint64_t stamp) {
  target().adopted = std::move(values);
  target().adopted_offset = 0;
  target().stamps.set_all(stamp);
}

void inlet::adopt_next_step(std::uint64_t stamp) {
  const content::fed& train = waiting_.front();
  if (steps_adopted_ == 0) {
    target().adopted = train.values;
  }
  target().adopted_offset = steps_adopted_ * (train.values.size() / train.steps);
  target().stamps.set_all(stamp);
  if (++steps_adopted_ == train.steps) {
    waiting_.pop_front();
    steps_adopted_ = 0;
  }
}

}  // namespace ganglion
