#include "pe/message_port.hpp"

#include "fabric/legs.hpp"

namespace ganglion {

namespace {

void put_in_order(std::vector<sent_message>& messages) {
  if (!std::is_sorted(messages.begin(), messages.end())) {
    // They are large, so each is moved only once.
    std::vector<sent_message*> order;
    std::ranges::transform(messages, std::back_inserter(order), [](auto& each) { return &each; });
    std::ranges::stable_sort(order,
                             [](const auto* one, const auto* other) { return *one < *other; });
    std::vector<sent_message> sorted;
    sorted.reserve(messages.size());
    for (sent_message* each : order) {
      sorted.push_back(std::move(*each));
    }
    messages = std::move(sorted);
  }
}

}  // namespace

void message_port::collect(local_population& source) {
  if (outgoing_.empty()) {
    outgoing_.swap(source.messages_sent());
  } else {
    move_append(outgoing_, source.messages_sent());
  }
}

void message_port::post(bool is_traffic, bool posts_all) {
  put_in_order(outgoing_);  // Actors of their own answer in any order.
  const node_id here = owner_->id();
  for (sent_message& sent : outgoing_) {
    const address_range first = sent.receivers.front();
    const bool is_for_one = sent.receivers.size() == 1 && first.end == first.first + 1;
    const node_id holder = model_->owner(first.layer, first.first);
    if (is_for_one && holder == here && !posts_all) {
      continue;
    }
    destinations targets = is_for_one ? to_node(holder) : to_nodes(holders_of(*model_, sent));
    if (targets != to_node(here) || posts_all) {
      owner_->post({here, std::move(targets), sent.tick, is_traffic,
                    content::message{std::make_shared<const sent_message>(sent)}});
      sent.receivers.clear();  // That is cheaper than taking it out.
    }
  }
  if (local_.empty()) {
    local_.swap(outgoing_);
  } else {
    move_append(local_, outgoing_);
  }
}

bool message_port::is_counting() const {
  const auto* group = model_->counting_group_of(0);
  return group != nullptr && holds(group->nodes, owner_->id());
}

void message_port::close(std::uint64_t tick, bool is_traffic) {
  closed_tick_ = tick;
  if (count_nodes(model_->counting_group_of(0)->nodes) == 1 && !model_->controllers().is_active()) {
    due_ = 0;
  } else {
    owner_->close_round(tick, {0, is_traffic});
  }
}

void message_port::receive(packet&& item) {
  if (const auto* due = std::get_if<content::due_count>(&item.content)) {
    due_ = due->at(owner_->id());
    is_anything_held_ = due->is_holding;
  } else {
    arrived_[item.tick].push_back(std::move(item));
  }
}

bool message_port::is_complete() const {
  if (!closed_tick_) {
    return true;
  }
  const auto found = arrived_.find(*closed_tick_);
  return due_ == delivered_early_ + (found != arrived_.end() ? found->second.size() : 0);
}

std::map<std::uint32_t, std::size_t> message_port::count_by_round(std::size_t others) const {
  std::map<std::uint32_t, std::size_t> counts{{0, others}};
  if (const auto found = closed_tick_ ? arrived_.find(*closed_tick_) : arrived_.end();
      found != arrived_.end()) {
    for (const packet& item : found->second) {
      const auto* stage = std::get_if<content::leg>(&item.content);
      ++counts[stage != nullptr ? stage->round : 0];
    }
  }
  return counts;
}

packet_batch message_port::end_tick() {
  packet_batch outputs;
  if (!closed_tick_) {
    return outputs;
  }
  if (auto arrived = arrived_.extract(*closed_tick_)) {
    std::ranges::stable_sort(arrived.mapped(), {}, &packet::source);
    for (packet& item : arrived.mapped()) {
      unpack(std::move(item), outputs, true);
    }
  }
  deliver(true);
  closed_tick_ = due_ = std::nullopt;
  delivered_early_ = 0;
  return outputs;
}

void message_port::deliver_latest() {
  packet_batch none;
  for (auto& [tick, packets] : std::exchange(arrived_, {})) {
    delivered_early_ += packets.size();
    for (packet& item : packets) {
      unpack(std::move(item), none, false);
    }
  }
  deliver(false);
}

void message_port::deliver_among(packet_batch& arrived, bool is_whole_tick) {
  if (std::ranges::any_of(arrived, is_counted_out)) {
    for (packet& item : std::exchange(arrived, {})) {
      is_counted_out(item) ? unpack(std::move(item), arrived, is_whole_tick)
                           : arrived.push_back(std::move(item));
    }
    deliver(is_whole_tick);
  }
}

void message_port::unpack(packet item, packet_batch& outputs, bool is_whole_tick) {
  if (const auto* letter = std::get_if<content::message>(&item.content)) {
    return incoming_.push_back(*letter->sent);
  }
  if (!std::holds_alternative<content::leg>(item.content)) {
    return outputs.push_back(std::move(item));
  }
  for (const packet_part& part : *std::get<content::leg>(item.content).parts) {
    if (!holds(part.targets, owner_->id())) {
      continue;
    }
    if (const auto* letter = std::get_if<content::message>(&part.content)) {
      incoming_.push_back(*letter->sent);
      continue;
    }
    content::posting posted = std::get<content::posting>(part.content);
    if (is_whole_tick) {
      posted.stamp = stamp_posted_in(item.tick);  // It is fresh now, however long it was held.
    }
    outputs.push_back({part.source, {}, part.tick, false, std::move(posted)});
  }
}

void message_port::deliver(bool in_order_of_senders) {
  if (in_order_of_senders) {
    put_in_order(incoming_);
  }
  const auto deliver_one = [&](const sent_message& each) {
    for (const address_range receivers : each.receivers) {
      if (const auto& units = (*populations_)[index_of(receivers.layer)]) {
        units->mail()->deliver(each, receivers);
      }
    }
  };
  auto next = incoming_.begin();
  for (const sent_message& own : local_) {
    for (; next != incoming_.end() && *next < own; ++next) {
      deliver_one(*next);
    }
    deliver_one(own);
  }
  std::for_each(next, incoming_.end(), deliver_one);
  incoming_.clear();
  local_.clear();
}

}  // namespace ganglion
