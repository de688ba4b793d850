#include "pe/exchange.hpp"

#include "pe/feed_slices.hpp"
#include "population/flatten.hpp"

namespace ganglion {

using channel_change = partitioned_model::channel_change;

void exchange::release() {
  const std::size_t channels = model_->schema().channel_count();
  latches_.resize(channels);
  slots_.resize(channels);
  inlets_.resize(channels);
  outlets_.resize(channels);
  for (std::size_t index = 0; index < channels; ++index) {
    const auto id = id_at<channel_id>(index);
    const auto* output = std::get_if<channel::output>(&model_->net().at(id));
    if (output != nullptr && model_->change_of(id) != channel_change::none) {
      outlets_[index].reset();
      if (!model_->members_on(output->layer, owner_->id()).empty()) {
        outlets_[index].emplace(*model_, id, owner_->id());
      }
    }
  }
}

const latch_layouts& exchange::subscribe() {
  std::vector<bool> is_read(inlets_.size());
  for (const layer_id layer : model_->layers_on(owner_->id())) {
    for (const channel_id channel : model_->schema().at(layer).reads) {
      is_read[index_of(channel)] = true;
    }
  }
  for (std::size_t index = 0; index < inlets_.size(); ++index) {
    const auto id = id_at<channel_id>(index);
    std::optional<inlet>& opened = inlets_[index];
    if (!is_read[index]) {
      opened.reset();
    } else if (model_->change_of(id) != channel_change::none) {
      opened = inlet(*model_, id, owner_->id(), latches_, opened ? &*opened : nullptr);
      slots_[index] = opened->slots();
      // The PE's own outlet answers at once, and the count is right again afterwards.
      const std::size_t asked = opened->subscribe(*owner_);
      subscriptions_missing_ += static_cast<std::ptrdiff_t>(asked);
    }
  }
  return slots_;
}

void exchange::receive(packet&& item) {
  if (auto* fed = std::get_if<content::fed>(&item.content)) {
    inlets_[index_of(fed->channel)]->hold(std::move(*fed));
  } else if (auto* request = std::get_if<content::subscription>(&item.content)) {
    outlets_[index_of(request->channel)]->subscribe(item.source, std::move(request->positions));
    owner_->handle({.source = owner_->id(),
                    .targets = to_node(item.source),
                    .content = content::subscribed{}});
  } else if (std::holds_alternative<content::subscribed>(item.content)) {
    --subscriptions_missing_;
  } else if (std::holds_alternative<content::latest>(item.content)) {
    latest_.push_back(std::move(item));
  } else {
    const std::size_t ticks_ahead = item.tick - tick_;
    inbox_.resize(std::max(inbox_.size(), ticks_ahead + 1));
    inbox_[ticks_ahead].push_back(std::move(item));
  }
}

void exchange::set_lanes(std::size_t lanes) {
  for (auto& opened : inlets_) {
    if (opened) {
      opened->set_lanes(lanes);
    }
  }
}

void exchange::resume(const host_command::resume& saved) {
  tick_ = saved.tick;
  for (auto& opened : inlets_) {
    if (opened && saved.forgets_arrivals) {
      opened->drop_own_stamps();
    }
  }
  for (const auto& [channel, last] : saved.feeds) {
    if (auto& opened = inlets_[index_of(channel)]) {
      const channel_schema& feed = model_->schema().at(channel);
      opened->adopt(take_slice(last.values, feed, *opened->slots()), last.stamp);
    }
  }
}

std::optional<channel_id> exchange::missing_feed(const program& script) {
  for (const channel_id feed : script.feeds) {
    if (auto& opened = inlets_[index_of(feed)];
        opened && opened->is_fed() && !opened->holds_next_step()) {
      return feed;
    }
  }
  return std::nullopt;
}

std::size_t exchange::latch_feeds(const program& script) {
  std::size_t count = 0;
  for (const channel_id feed : script.feeds) {
    if (auto& opened = inlets_[index_of(feed)]; opened && opened->is_fed()) {
      opened->adopt_next_step(stamp_visible_in(tick_));
      ++count;
    }
  }
  return count;
}

output_view exchange::output_of(const local_population& source, channel_id channel) const {
  return source.output(model_->schema().at(channel).field);
}

void exchange::post_turn(const turn_call& call, const local_population& source,
                         const selection& units) {
  for (const channel_id channel : call.program->posted) {
    outlets_[index_of(channel)]->post_turn(output_of(source, channel), units, call, *owner_);
  }
}

void exchange::post_all(const turn_call& call, const local_population& source) {
  for (const channel_id channel : call.program->posted) {
    outlets_[index_of(channel)]->post_all(output_of(source, channel), tick_, *owner_);
  }
}

void exchange::post_latest(const turn_call& call, const local_population& source,
                           std::uint64_t first_tick, bool is_last) {
  for (const channel_id channel : call.program->posted) {
    outlets_[index_of(channel)]->post_latest(output_of(source, channel), call, first_tick, is_last,
                                             *owner_);
  }
}

void exchange::contribute(const turn_call& call, const local_population& source) {
  for (const auto use : call.program->reduced) {
    const channel_schema& channel = model_->schema().at(use.channel);
    const output_view output = source.output(channel.field);
    const auto members = model_->members_on(channel.layer, owner_->id());
    payload folded(output.values->lanes() * channel.element.size);
    for (std::size_t lane = 0; lane < output.values->lanes(); ++lane) {
      channel.reduction->fold(output.values->at(lane, 0), members, model_->simd(),
                              folded.data() + lane * channel.element.size);
    }
    owner_->post(
        {owner_->id(), to_node(owner_->id()), tick_, call.is_traffic(),
         content::partial{use.channel, std::move(folded), output.posted->max(), use.is_watched}});
  }
}

std::size_t exchange::latch_latest(std::uint64_t first_tick) {
  std::size_t lasts = 0;
  for (const packet& item : latest_) {
    const auto& posting = std::get<content::latest>(item.content);
    reach_tick(item.tick + 1);
    inlets_[index_of(posting.channel)]->store_latest(
        item.source, posting, stamp_visible_in(first_tick), stamp_visible_in(tick_));
    lasts += posting.is_last ? 1 : 0;
  }
  latest_.clear();
  return lasts;
}

std::size_t exchange::publisher_count(channel_id channel) const {
  const auto& opened = inlets_[index_of(channel)];
  return opened ? opened->publishers().size() : 0;
}

void exchange::latch_arrivals(packet_batch& arrived, std::optional<std::uint64_t> seen_from) {
  for (packet& item : arrived) {
    inlet& target = *inlets_[index_of(load_of(item).channel)];
    if (seen_from) {
      target.keep_own_stamps();
    }
    if (auto* fed = std::get_if<content::fed>(&item.content)) {
      target.adopt(std::move(fed->values), stamp_visible_in(item.tick));
    } else if (auto* result = std::get_if<content::reduced>(&item.content)) {
      target.adopt_result(std::move(result->values), result->stamp,
                          seen_from ? stamp_visible_in(*seen_from) : result->stamp);
    } else if (const auto& posting = std::get<content::posting>(item.content); seen_from) {
      target.store_latest(item.source, posting, 0, stamp_visible_in(*seen_from));
    } else {
      target.store(item.source, posting);
      target.commit();
    }
  }
}

std::vector<saved_latch> exchange::save_latches() const {
  std::vector<saved_latch> saved;
  for (const auto& opened : inlets_) {
    if (opened) {
      saved.push_back(opened->save());
    }
  }
  return saved;
}

void exchange::load_latches(const std::vector<saved_latch>& saved) {
  for (const saved_latch& each : saved) {
    inlets_.at(index_of(each.channel)).value().load(each);
  }
}

void exchange::expect(const phase_program& phase, const schedule& turns, bool counts_outputs) {
  expected_ = 0;
  for (const turn_program& turn : phase.turns) {
    if (!turns.includes(turn.layer)) {
      continue;
    }
    for (const channel_id channel : turn.posted) {
      const auto& opened = inlets_[index_of(channel)];
      expected_ += opened && counts_outputs ? turns.posters_among(opened->publishers()) : 0;
    }
    for (const auto use : turn.reduced) {
      expected_ += inlets_[index_of(use.channel)] ? 1 : 0;
    }
  }
}

GANGLION_FLATTEN void exchange::close_tick(bool time_passes, packet_batch passed_on) {
  packet_batch& arrived = inbox_.front();
  if (!passed_on.empty() && model_->controllers().changes_results()) {
    // One publisher may then have several, of which the newest must count.
    std::ranges::stable_sort(passed_on, {}, &packet::tick);
    latch_arrivals(passed_on, std::nullopt);
  } else {
    move_append(arrived, passed_on);
  }
  for (packet& item : arrived) {
    if (auto* result = std::get_if<content::reduced>(&item.content)) {
      inlets_[index_of(result->channel)]->adopt_result(std::move(result->values), result->stamp,
                                                       result->stamp);
    } else {
      const auto& posting = std::get<content::posting>(item.content);
      inlets_[index_of(posting.channel)]->store(item.source, posting);
    }
  }
  for (const packet& item : arrived) {
    if (const auto* posting = std::get_if<content::posting>(&item.content)) {
      inlets_[index_of(posting->channel)]->commit();
    }
  }
  arrived.clear();
  if (time_passes) {
    ++tick_;
    if (inbox_.size() > 1) {
      inbox_.pop_front();
    }
  }
}

std::string exchange::describe_missing(const turn_program& turn, const schedule& turns) const {
  const auto has_come = [&](channel_id channel, std::optional<node_id> publisher) {
    return std::ranges::any_of(inbox_.front(), [&](const packet& item) {
      const auto* posting = std::get_if<content::posting>(&item.content);
      return posting != nullptr ? posting->channel == channel && item.source == publisher
                                : std::get<content::reduced>(item.content).channel == channel;
    });
  };
  for (const channel_id channel : turn.posted) {
    const auto& opened = inlets_[index_of(channel)];
    for (const node_id publisher : opened ? opened->publishers() : std::span<const node_id>()) {
      if (turns.posts(publisher) && !has_come(channel, publisher)) {
        return model_->schema().at(channel).name + " from " + model_->nodes().label(publisher);
      }
    }
  }
  for (const auto use : turn.reduced) {
    if (inlets_[index_of(use.channel)] && !has_come(use.channel, std::nullopt)) {
      return model_->schema().at(use.channel).name;
    }
  }
  return "";
}

std::string exchange::describe_missing(const phase_program& phase, const schedule& turns) const {
  for (const turn_program& turn : phase.turns) {
    if (std::string missing = turns.includes(turn.layer) ? describe_missing(turn, turns) : "";
        !missing.empty()) {
      return missing;
    }
  }
  return "nothing, but has more packets than it expects";
}

}  // namespace ganglion
