#include "population/block_mail.hpp"

#include <fmt/ranges.h>

#include <ganglion/detail/wording.hpp>

namespace ganglion {

namespace {

/// Beyond this a process is taken to be in an endless loop, before it fills the memory.
constexpr std::uint32_t messages_in_a_turn_max = 1U << 20U;

struct waiting_message {
  mailbox::header head{};
  const std::byte* value;

  waiting_message(const mailbox& box, std::size_t offset)
      : value(&box.records[offset + sizeof(head)]) {
    std::memcpy(&head, &box.records[offset], sizeof(head));
  }

  std::size_t bytes() const { return sizeof(head) + head.value_bytes; }

  /// The first that accepts it, or null.
  const event_handler* handler_in(const process_definition& process, const unit& receiver) const {
    for (const event_handler& each : process.handlers) {
      if (each.awaits == event_handler::event::message && each.index == head.type &&
          (!each.accepts || each.accepts(receiver, head.sender, value))) {
        return &each;
      }
    }
    return nullptr;
  }
};

}  // namespace

bool block_mail::has_event(unit receiver, const process_definition& process) const {
  const mailbox& box = loan_.mailboxes[receiver.index()];
  for (std::size_t offset = 0; offset < box.records.size();) {
    const waiting_message next(box, offset);
    if (next.handler_in(process, receiver) != nullptr) {
      return true;
    }
    offset += next.bytes();
  }
  return std::ranges::any_of(process.handlers, [&](const event_handler& each) {
    return each.awaits == event_handler::event::timer &&
           timer_of(receiver, each.index).is_due(now_);
  });
}

bool block_mail::expects_timer(unit owner, const process_definition& process) const {
  return std::ranges::any_of(process.handlers, [&](const event_handler& each) {
    return each.awaits == event_handler::event::timer && is_timer_set(owner, each.index);
  });
}

void block_mail::hear(unit receiver, const process_definition& process) {
  for (const event_handler& each : process.handlers) {
    if (each.awaits == event_handler::event::timer && timer_of(receiver, each.index).is_due(now_)) {
      timer_of(receiver, each.index) = {};
      if (each.hear) {
        each.hear(receiver, {}, nullptr);
      }
    }
  }
  hear_messages(receiver, process);
}

void block_mail::hear_messages(const unit& receiver, const process_definition& process) {
  mailbox& box = loan_.mailboxes[receiver.index()];
  const auto try_to_hear = [&](const waiting_message& next) {
    const event_handler* handler = next.handler_in(process, receiver);
    if (handler != nullptr) {
      --box.count;
      handler->hear(receiver, next.head.sender, next.value);
    }
    return handler != nullptr;
  };
  passed_over_.clear();
  for (std::size_t offset = 0; offset < box.records.size();) {
    const waiting_message next(box, offset);
    if (!try_to_hear(next)) {
      passed_over_.push_back(offset);
    } else {
      // The handler may have made an older message acceptable, which no newer one may overtake.
      for (auto older = passed_over_.begin(); older != passed_over_.end();) {
        if (try_to_hear(waiting_message(box, *older))) {
          passed_over_.erase(older);
          older = passed_over_.begin();
        } else {
          ++older;
        }
      }
    }
    offset += next.bytes();
  }
  std::size_t end = 0;
  for (const std::size_t offset : passed_over_) {
    const std::size_t bytes = waiting_message(box, offset).bytes();
    std::memmove(&box.records[end], &box.records[offset], bytes);
    end += bytes;
  }
  box.records.resize(end);
}

void block_mail::refuse(const unit& sender, std::string_view deed) const {
  throw run_error(
      fmt::format("{} {}", describe_address(model_->schema(), address_of(sender)), deed));
}

std::uint32_t block_mail::require_taken(const unit& sender, address_range receivers,
                                        const element_type& type) const {
  const schema& net = model_->schema();
  if (index_of(receivers.layer) >= net.layer_count()) {
    refuse(sender, fmt::format("sent a message to layer {}, but the net has layers 0 to {}",
                               index_of(receivers.layer), net.layer_count() - 1));
  }
  const layer& target = net.net().at(receivers.layer);
  if (receivers.end > target.size || receivers.end <= receivers.first) {
    refuse(sender,
           fmt::format("sent a message to member {} of {}, which has only {}", receivers.end - 1,
                       excerpt(target.name), counted(target.size, "member")));
  }
  if (const auto gone = target.removed.lower_bound(receivers.first);
      gone != target.removed.end() && *gone < receivers.end) {
    refuse(sender, fmt::format("sent a message to {}, which an edit has removed",
                               describe_address(net, {receivers.layer, *gone})));
  }
  const layer_schema& taker = net.at(receivers.layer);
  const auto& taken = taker.definition().message_types;
  if (const auto found = std::ranges::find(taken, type); found != taken.end()) {
    return taker.message_numbers[found - taken.begin()];
  }
  std::vector<std::string> names;
  std::ranges::transform(taken, std::back_inserter(names),
                         [](auto& each) { return name_of(each); });
  refuse(sender, fmt::format("sent a message of the type {} to {}, which takes {}{}", name_of(type),
                             describe_address(net, {receivers.layer, receivers.first}),
                             names.empty() ? "no messages" : "only ", fmt::join(names, " and ")));
}

void block_mail::send(unit sender, std::span<const address_range> receivers,
                      const element_type& type, const void* value) {
  if (occasion_ == occasion::hook) {
    refuse(sender, "sent a message from a hook or a guard; send it from a process or a handler");
  }
  if (occasion_ == occasion::trial || receivers.empty()) {
    has_acted_ |= occasion_ == occasion::trial && !receivers.empty();
    return;
  }
  std::uint32_t number = 0;
  for (const address_range each : receivers) {
    number = require_taken(sender, each, type);
  }
  std::uint32_t& sequence = sent_in_turn_[sender.index()].second;
  sequence =
      std::exchange(sent_in_turn_[sender.index()].first, turns_) == turns_ ? sequence + 1 : 0;
  if (sequence == messages_in_a_turn_max) {
    refuse(sender, fmt::format("sent more than {} in one turn", counted(sequence, "message")));
  }
  const unit_ref from = address_of(sender);
  sent_message& sent =
      loan_.sent->emplace_back(type_->tick, model_->schema().id_of(from.layer, from.member),
                               sequence, from, number, type.size);
  for (const address_range& each : receivers) {
    sent.receivers.push_back(each);
  }
  std::memcpy(sent.value.data(), value, type.size);
  type.make_canonical(sent.value.bytes());
}

void block_mail::replace_timer(unit owner, std::size_t timer, timer_state next) {
  if (occasion_ == occasion::trial) {
    has_acted_ |= next.counts != timer_of(owner, timer).counts;
  } else {
    timer_of(owner, timer) = next;
  }
}

void block_mail::set_timer(unit owner, std::size_t timer, std::uint64_t steps) {
  replace_timer(owner, timer,
                {0, std::max<std::uint64_t>(steps, 1), timer_state::unit_of_time::steps});
}

void block_mail::set_timer_in_seconds(unit owner, std::size_t timer, double seconds) {
  const auto name = [&] { return excerpt(type_->timers[timer].name); };
  if (!now_ && occasion_ != occasion::trial) {
    refuse(owner, fmt::format(R"(set the timer {} in seconds, which only a turn under clock = )"
                              R"("simulated" can do; give it steps, or use that clock)",
                              name()));
  }
  if (!(seconds >= 0 && seconds < 1e15)) {
    refuse(owner, fmt::format("set the timer {} to {} seconds, but a timer takes 0 to 10^15",
                              name(), seconds));
  }
  replace_timer(
      owner, timer,
      {now_.value_or(0) + from_seconds(seconds), 0, timer_state::unit_of_time::simulated});
}

void block_mail::cancel_timer(unit owner, std::size_t timer) {
  replace_timer(owner, timer, {});
}

bool block_mail::is_timer_set(unit owner, std::size_t timer) const {
  return timer_of(owner, timer).counts != timer_state::unit_of_time::off;
}

}  // namespace ganglion
