#include "fabric/running_minimum.hpp"

namespace ganglion {

void running_minimum::turn_to(std::uint64_t serial) {
  if (serial_ != serial) {
    *this = running_minimum(*model_, here_);
    serial_ = serial;
  }
}

void running_minimum::start(std::uint64_t serial, bool is_bounded, bool has_units) {
  turn_to(serial);
  is_started_ = has_news_ = true;
  is_bounded_ = is_bounded;
  if (!has_units) {
    parts_[here_] = {};
  }
}

void running_minimum::hear(node_id from, const content::progress& word) {
  turn_to(word.serial);
  parts_[from] = {word.steps, word.tick};
  latest_tick_ = std::max(latest_tick_, word.events->tick_reached);
  unsent_.merge(std::move(*word.events));
  has_news_ = true;
}

void running_minimum::hear_done(node_id child, std::uint64_t serial, reply& last) {
  // Other commands overlap, but a free run has the machine to itself.
  if (!serial_ || serial >= *serial_) {
    turn_to(serial);
    parts_[child] = {};
    has_news_ = true;
  }
  if (is_started_) {
    latest_tick_ = std::max(latest_tick_, last.tick_reached);
    move_append(unsent_.events.marks, last.events.marks);
    move_append(unsent_.events.fires, last.events.fires);
  }
}

std::optional<packet> running_minimum::pass_on(router& links) {
  const auto parent = model_->control_tree().parent(here_);
  if (!is_started_ || !has_news_ || parts_.size() <= model_->control_tree().child_count(here_) ||
      (parent && !links.is_clear(*parent))) {
    return std::nullopt;
  }
  has_news_ = false;
  standing least;
  for (const auto& part : parts_) {
    least = {std::min(least.steps, part.second.steps), std::min(least.tick, part.second.tick)};
  }
  if (std::exchange(steps_sent_, least.steps) == least.steps) {
    return std::nullopt;
  }
  links.take_hops(unsent_);
  unsent_.tick_reached = latest_tick_;
  packet word{.source = here_,
              .content = content::progress{*serial_, least.steps, least.tick,
                                           std::make_shared<reply>(std::exchange(unsent_, {}))}};
  if (parent) {
    word.targets = to_node(*parent);
    links.forward(word);
    return std::nullopt;
  }
  links.to_host(std::move(word));
  if (!is_bounded_) {
    return std::nullopt;
  }
  return packet{here_, to_nodes(model_->working_nodes()), latest_tick_, false,
                content::least_step{*serial_, least.steps}};
}

void running_minimum::finish(std::uint64_t serial, reply& result) {
  if (serial_ == serial) {
    unsent_.tick_reached = latest_tick_;
    result.merge(std::exchange(unsent_, {}));
    is_started_ = false;
  }
}

}  // namespace ganglion
