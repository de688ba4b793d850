#include "nodes/node.hpp"

#include "nodes/processor.hpp"

namespace ganglion {

node::node(const blueprint& plans, node_id id, link_port& port, share_maker& shares)
    : plans_(&plans),
      id_(id),
      port_(&port),
      router_(plans, id, port),
      minimum_(plans, id),
      journal_(plans.records_jobs() ? std::make_unique<journal>(id) : nullptr) {
  for (std::size_t layer = 0; layer < plans.schema().layer_count() && !processor_; ++layer) {
    if (!plans.share(id_at<layer_id>(layer), id).empty()) {
      processor_ = std::make_unique<processor>(plans, *this, shares);
    }
  }
}

node::~node() = default;

void node::handle(packet item) {
  if (router_.forward(item)) {
    deliver(std::move(item));
  }
}

void node::post_in_slots(const packet& item) {
  const slot_plan& slots = *plans_->slot_routing();
  const channel_id channel = load_of(item).channel;
  for (const node_range targets : item.targets) {
    for (node_id target = targets.first; target < targets.end;
         target = node_range::only(target).end) {
      packet single{id_, to_node(target), item.tick, item.is_traffic, item.content};
      if (target != id_) {
        const path_id path = slots.path_for(channel, id_, target);
        single.ride = {path, static_cast<std::uint16_t>(slots.table().at(path).nodes.size() - 1),
                       slots.pass_of(channel).is_backward, true};
      }
      post(std::move(single));
    }
  }
}

void node::post(packet item) {
  if (plans_->slot_routing() != nullptr && !item.ride.is_set && item.targets != to_node(id_)) {
    return post_in_slots(item);
  }
  if (journal* log = journal_for(item.is_traffic)) {
    log->sent(item, plans_->slot_routing());
  }
  handle(std::move(item));
}

void node::advance() {
  pass_minimum_on();
  flush();  // Others should not wait for this node's own work.
  if (processor_) {
    processor_->advance();
    pass_minimum_on();
    flush();
  }
}

void node::wake() {
  processor_->wake();
}

void node::pass_minimum_on() {
  if (auto floor = minimum_.pass_on(router_)) {
    handle(std::move(*floor));
  }
}

void node::deliver(packet item) {
  if (auto* part = std::get_if<content::partial>(&item.content)) {
    combine(item, std::move(*part));
  } else if (const auto* answer = std::get_if<content::reported>(&item.content)) {
    minimum_.hear_done(item.source, answer->serial, *answer->result);
    collect(answer->serial, std::move(*answer->result));
  } else if (const auto* word = std::get_if<content::progress>(&item.content)) {
    minimum_.hear(item.source, *word);
  } else if (const auto* receipt = std::get_if<content::receipt>(&item.content)) {
    router_.acknowledge(item.source, *receipt);
  } else if (std::holds_alternative<content::ordered>(item.content)) {
    take_order(std::move(item));
  } else if (processor_) {
    processor_->receive(std::move(item));
  }
}

void node::take_order(packet item) {
  const auto& given = std::get<content::ordered>(item.content);
  if (const auto* steps = std::get_if<order::run>(given.order.get());
      steps != nullptr && steps->program->timing.runs_free()) {
    minimum_.start(given.serial, steps->program->timing.mode == mode::bounded,
                   processor_ != nullptr);
  }
  report own;
  if (const auto* wanted = std::get_if<order::record>(given.order.get())) {
    recording_ = *wanted;
    router_.record_hops(wanted->hops);
  } else if (std::holds_alternative<order::tally>(*given.order)) {
    router_.tally(own);
  } else if (processor_) {
    return processor_->receive(std::move(item));
  }
  collect(given.serial, std::move(own));
}

void node::combine(const packet& item, content::partial part) {
  const channel_schema& channel = plans_->schema().at(part.channel);
  auto pending = std::ranges::find_if(reductions_, [&](const pending_reduction& known) {
    return known.tick == item.tick && known.total.channel == part.channel;
  });
  if (pending == reductions_.end()) {
    // A partial result has one receiver, so its bytes can be changed in place.
    const std::size_t parts = parts_of(part.channel);
    pending = reductions_.insert(reductions_.end(), {item.tick, std::move(part), parts});
  } else {
    for (std::size_t at = 0; at < part.values.size(); at += channel.element.size) {
      channel.reduction->combine(pending->total.values.data() + at, part.values.data() + at);
    }
    pending->total.stamp = std::max(pending->total.stamp, part.stamp);
  }
  if (--pending->parts_missing == 0) {
    content::partial total = std::move(pending->total);
    reductions_.erase(pending);
    pass_on(item.tick, item.is_traffic, std::move(total));
  }
}

std::size_t node::parts_of(channel_id reduction) const {
  const layer_id layer = plans_->schema().at(reduction).layer;
  return plans_->reduction_tree(layer).child_count(id_) +
         (plans_->share(layer, id_).empty() ? 0 : 1);
}

void node::pass_on(std::uint64_t tick, bool is_traffic, content::partial total) {
  const channel_id reduction = total.channel;
  packet result{.source = id_, .tick = tick, .is_traffic = is_traffic};
  if (const auto parent =
          plans_->reduction_tree(plans_->schema().at(reduction).layer).parent(id_)) {
    result.targets = to_node(*parent);
    result.content = std::move(total);
  } else {
    result.targets = to_nodes(plans_->whole_readers(reduction));
    result.content = content::reduced{reduction, std::move(total.values), total.stamp};
    if (total.is_watched) {
      router_.to_host(result);
    }
  }
  if (journal* log = journal_for(is_traffic)) {
    log->combined(reduction, parts_of(reduction), result);
  }
  handle(std::move(result));
}

void node::collect(std::uint64_t serial, report part) {
  const std::size_t parts = plans_->control_tree().child_count(id_) + 1;
  const auto pending = reports_.try_emplace(serial, pending_report{{}, parts}).first;
  pending->second.total.merge(std::move(part));
  if (--pending->second.parts_missing > 0) {
    return;
  }
  const auto total = std::make_shared<report>(std::move(pending->second.total));
  reports_.erase(pending);
  minimum_.finish(serial, *total);
  router_.take_hops(*total);
  total->spawned += port_->take_spawn_count();
  // A child's parts of reductions come before its report, so all of the order's jobs are noted.
  if (journal_) {
    journal_->move_into(*total);
  }
  packet answer{.source = id_, .content = content::reported{serial, total}};
  if (const auto parent = plans_->control_tree().parent(id_)) {
    answer.targets = to_node(*parent);
    handle(std::move(answer));
  } else {
    router_.to_host(std::move(answer));
  }
}

std::vector<std::string> node::describe_waits() const {
  std::vector<std::string> waits;
  const std::string name = plans_->nodes().label(id_);
  if (const auto wait = processor_ ? processor_->describe_wait() : ""; !wait.empty()) {
    waits.push_back(fmt::format("{} waits {}", name, wait));
  }
  if (!reductions_.empty()) {
    const pending_reduction& first = reductions_.front();
    waits.push_back(fmt::format("{} waits in tick {} for {} of {}", name, first.tick,
                                counted(first.parts_missing, "more part"),
                                plans_->schema().at(first.total.channel).name));
  }
  return waits;
}

}  // namespace ganglion
