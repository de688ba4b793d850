#include "fabric/node.hpp"

#include "fabric/legs.hpp"

namespace ganglion {

node::node(const partitioned_model& model, node_id id, link_port& port,
           node_client::maker make_client)
    : model_(&model),
      id_(id),
      port_(&port),
      routing_(make_routing(model)),
      router_(model.nodes(), *routing_, id, port),
      minimum_(model, id),
      counter_(model, id),
      job_trace_(model.records_jobs() ? std::make_unique<job_trace>(id) : nullptr),
      make_client_(std::move(make_client)) {
  update_client();
}

void node::update_client() {
  if (model_->nodes().is_pe(id_) ? model_->layers_on(id_).empty()
                                 : !model_->controllers().is_active()) {
    client_.reset();
  } else if (client_) {
    client_->release();
  } else {
    client_ = make_client_(*this);
  }
}

void node::handle(packet&& item) {
  if (router_.forward(item)) {
    deliver(std::move(item));
  }
}

void node::post(packet&& item) {
  const auto* outputs = std::get_if<content::posting>(&item.content);
  const bool is_seen = outputs != nullptr
                           ? model_->controllers().sees_outputs()
                           : model_->controllers().is_active() &&
                                 std::holds_alternative<content::message>(item.content);
  if (outputs != nullptr && outputs->values.empty()) {
    if (is_seen) {
      return;  // Its readers go by the count of packets.
    }
    // It only says that the tick is complete. Under the simulated clock that has its cost.
    item.is_traffic &= timed_turn_ != nullptr;
  }
  if (is_seen) {
    return post_directly(make_first_leg(model_->nodes(), std::move(item)));
  }
  // What a PE's units post only to each other crosses no link, and has no cost to note.
  if (outputs != nullptr && !timed_turn_ && !job_trace_ && item.targets.size() == 1 &&
      item.targets.front() == node_range::only(id_)) {
    return client_->receive(std::move(item));
  }
  post_directly(std::move(item));
}

void node::close_round(std::uint64_t tick, content::sent_count count) {
  deliver(counter_.close_round(tick, std::move(count), job_trace_.get()));
}

void node::post_directly(packet&& item) {
  routing_->address(std::move(item), [this](packet&& sent) {
    if (timed_turn_) {
      return timed_turn_->outcome.posted.push_back(std::move(sent));
    }
    if (is_counted_out(sent)) {
      counter_.note_sent(sent);
    }
    if (job_trace* log = job_trace_for(sent.is_traffic)) {
      log->sent(sent.tick, routing_->job_of(sent));
    }
    handle(std::move(sent));
  });
}

void node::begin_timed_turn(std::shared_ptr<timed_turn> turn) {
  timed_turn_ = std::move(turn);
  client_->begin(*timed_turn_);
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

void node::deliver(packet&& item) {
  if (std::holds_alternative<content::partial>(item.content)) {
    combine(std::move(item));
  } else if (std::holds_alternative<content::sent_count>(item.content)) {
    if (auto sum = counter_.add(std::move(item), job_trace_.get())) {
      handle(std::move(*sum));
    }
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

void node::take_command(packet&& item) {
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

void node::combine(packet&& item) {
  auto done = combine_part(*model_, id_, reductions_, std::move(item));
  if (!done) {
    return;
  }
  if (done->is_for_host) {
    router_.to_host(done->result);
  }
  if (job_trace* log = job_trace_for(done->result.is_traffic)) {
    log->combined(done->reduction, parts_of(*model_, id_, done->reduction), done->result);
  }
  handle(std::move(done->result));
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
    job_trace_->move_into(total->jobs);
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
