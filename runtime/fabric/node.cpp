#include "fabric/node.hpp"

namespace ganglion {

node::node(const partitioned_model& model, node_id id, link_port& port,
           node_client::maker make_client)
    : model_(&model),
      id_(id),
      port_(&port),
      routing_(make_routing(model)),
      router_(model.nodes(), *routing_, id, port),
      minimum_(model, id),
      job_trace_(model.records_jobs() ? std::make_unique<job_trace>(id) : nullptr),
      make_client_(std::move(make_client)) {
  update_client();
}

void node::update_client() {
  if (model_->layers_on(id_).empty()) {
    client_.reset();
  } else if (client_) {
    client_->release();
  } else {
    client_ = make_client_(*this);
  }
}

void node::handle(packet item) {
  if (router_.forward(item)) {
    deliver(std::move(item));
  }
}

void node::post(packet item) {
  routing_->address(std::move(item), [this](packet&& sent) {
    if (job_trace* log = job_trace_for(sent.is_traffic)) {
      log->sent(sent.tick, routing_->job_of(sent));
    }
    handle(std::move(sent));
  });
}

void node::advance() {
  pass_minimum_on();
  flush();  // Others should not wait for this node's own work.
  if (client_) {
    client_->advance();
    pass_minimum_on();
    flush();
  }
}

void node::pass_minimum_on() {
  if (auto least = minimum_.pass_on(router_)) {
    handle(std::move(*least));
  }
}

void node::deliver(packet item) {
  if (auto* part = std::get_if<content::partial>(&item.content)) {
    combine(item, std::move(*part));
  } else if (const auto* answer = std::get_if<content::replied>(&item.content)) {
    minimum_.hear_done(item.source, answer->serial, *answer->result);
    collect(answer->serial, std::move(*answer->result));
  } else if (const auto* word = std::get_if<content::progress>(&item.content)) {
    minimum_.hear(item.source, *word);
  } else if (const auto* credit = std::get_if<content::credit>(&item.content)) {
    router_.acknowledge(item.source, *credit);
  } else if (std::holds_alternative<content::commanded>(item.content)) {
    take_command(std::move(item));
  } else if (client_) {
    client_->receive(std::move(item));
  }
}

void node::take_command(packet item) {
  const auto& given = std::get<content::commanded>(item.content);
  if (const auto* steps = std::get_if<host_command::run>(given.command.get());
      steps != nullptr && steps->program->timing.runs_free()) {
    minimum_.start(given.serial, steps->program->timing.mode == mode::bounded, client_ != nullptr);
  }
  reply own;
  if (const auto* wanted = std::get_if<host_command::record>(given.command.get())) {
    recording_ = *wanted;
    router_.record_hops(wanted->hops);
  } else if (std::holds_alternative<host_command::tally>(*given.command)) {
    router_.tally(own);
  } else if (std::holds_alternative<host_command::release>(*given.command)) {
    update_client();
  } else if (client_) {
    return client_->receive(std::move(item));
  }
  collect(given.serial, std::move(own));
}

void node::combine(const packet& item, content::partial part) {
  const channel_schema& channel = model_->schema().at(part.channel);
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
  const layer_id layer = model_->schema().at(reduction).layer;
  return model_->reduction_tree(layer).child_count(id_) +
         (model_->members_on(layer, id_).empty() ? 0 : 1);
}

void node::pass_on(std::uint64_t tick, bool is_traffic, content::partial total) {
  const channel_id reduction = total.channel;
  packet result{.source = id_, .tick = tick, .is_traffic = is_traffic};
  if (const auto parent =
          model_->reduction_tree(model_->schema().at(reduction).layer).parent(id_)) {
    result.targets = to_node(*parent);
    result.content = std::move(total);
  } else {
    result.targets = to_nodes(model_->whole_readers(reduction));
    result.content = content::reduced{reduction, std::move(total.values), total.stamp};
    if (total.is_watched) {
      router_.to_host(result);
    }
  }
  if (job_trace* log = job_trace_for(is_traffic)) {
    log->combined(reduction, parts_of(reduction), result);
  }
  handle(std::move(result));
}

void node::collect(std::uint64_t serial, reply part) {
  const std::size_t parts = model_->control_tree().child_count(id_) + 1;
  const auto pending = replies_.try_emplace(serial, pending_reply{{}, parts}).first;
  pending->second.total.merge(std::move(part));
  if (--pending->second.parts_missing > 0) {
    return;
  }
  const auto total = std::make_shared<reply>(std::move(pending->second.total));
  replies_.erase(pending);
  minimum_.finish(serial, *total);
  router_.take_hops(*total);
  total->spawned += port_->take_spawn_count();
  // A child's parts of reductions come before its reply, so all of the command's jobs are noted.
  if (job_trace_) {
    job_trace_->move_into(*total);
  }
  packet answer{.source = id_, .content = content::replied{serial, total}};
  if (const auto parent = model_->control_tree().parent(id_)) {
    answer.targets = to_node(*parent);
    handle(std::move(answer));
  } else {
    router_.to_host(std::move(answer));
  }
}

std::vector<std::string> node::describe_waits() const {
  std::vector<std::string> waits;
  const std::string name = model_->nodes().label(id_);
  if (const auto wait = client_ ? client_->describe_wait() : ""; !wait.empty()) {
    waits.push_back(fmt::format("{} waits {}", name, wait));
  }
  if (!reductions_.empty()) {
    const pending_reduction& first = reductions_.front();
    waits.push_back(fmt::format("{} waits in tick {} for {} of {}", name, first.tick,
                                counted(first.parts_missing, "more part"),
                                model_->schema().at(first.total.channel).name));
  }
  return waits;
}

}  // namespace ganglion
