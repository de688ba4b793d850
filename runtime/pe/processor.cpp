#include "pe/processor.hpp"

#include "pe/synchroniser.hpp"
#include "pe/transposition.hpp"

namespace ganglion {

namespace {

/// Waits until the populations have answered, and the publishers have taken all subscriptions.
class await_answers final : public pe_task {
public:
  explicit await_answers(pe_state& pe) : pe_(&pe) {}

  bool advance(reply& result) override {
    if (pe_->busy_layer() || pe_->ports().subscriptions_missing() > 0) {
      return false;
    }
    result.units = pe_->take_answers();
    return true;
  }

  std::string describe_wait() const override {
    return "for its publishers to take its subscriptions";
  }

private:
  pe_state* pe_;
};

}  // namespace

void processor::receive(packet&& item) {
  if (auto* given = std::get_if<content::commanded>(&item.content)) {
    commands_.push_back(std::move(*given));
  } else if (std::holds_alternative<content::least_step>(item.content) ||
             std::holds_alternative<content::halt>(item.content) ||
             std::holds_alternative<content::weights>(item.content)) {
    pe_.control_packets().push_back(std::move(item));
  } else if (is_counted_out(item) || std::holds_alternative<content::due_count>(item.content)) {
    pe_.messages().receive(std::move(item));
  } else {
    pe_.ports().receive(std::move(item));
  }
}

void processor::begin(timed_turn& turn) {
  task_ = make_simulated_turn(pe_, turn);
  is_in_timed_turn_ = true;
}

void processor::advance() {
  if (is_in_timed_turn_ && task_->advance(reply_)) {
    is_in_timed_turn_ = false;
    task_.reset();
    pe_.owner().end_timed_turn();
  }
  while (!commands_.empty()) {
    if (!task_) {
      task_ = start(commands_.front());
    }
    if (!task_->advance(reply_)) {
      return;
    }
    task_.reset();
    const std::uint64_t serial = commands_.front().serial;
    commands_.pop_front();
    pe_.owner().collect(serial, std::exchange(reply_, {}));
  }
}

// The other commands are the node's own business, and never come here.
std::unique_ptr<pe_task> processor::start(const content::commanded& given) {
  if (const auto* steps = std::get_if<host_command::run>(given.command.get())) {
    return make_synchroniser(pe_, *steps, given.serial);
  }
  if (const auto* update = std::get_if<host_command::update_mirror>(given.command.get())) {
    return std::make_unique<transposition>(pe_, *update);
  }
  if (const auto* asked = std::get_if<host_command::ask>(given.command.get())) {
    pe_.ask(asked->question);
  } else if (const auto* saved = std::get_if<host_command::resume>(given.command.get())) {
    pe_.ports().resume(*saved);
    if (pe_.spikes() != nullptr) {
      pe_.spikes()->resume(*saved);
    }
  } else if (std::holds_alternative<host_command::repost_spikes>(*given.command)) {
    return make_spike_repost(pe_);
  } else if (const auto* saving = std::get_if<host_command::save_nodes>(given.command.get())) {
    if (saving->with_latches) {
      reply_.nodes[pe_.owner().id()] =
          std::make_shared<saved_node>(saved_node{pe_.ports().save_latches()});
    }
  } else if (const auto* loading = std::get_if<host_command::load_nodes>(given.command.get())) {
    if (const auto own = loading->nodes.find(pe_.owner().id()); own != loading->nodes.end()) {
      pe_.ports().load_latches(own->second->latches);
    }
  } else {
    pe_.build();
    if (pe_.spikes() != nullptr) {
      return make_spike_subscription(pe_);
    }
  }
  return std::make_unique<await_answers>(pe_);
}

std::string processor::describe_wait() const {
  if (const auto layer = pe_.busy_layer()) {
    return fmt::format("for {} of layer {}",
                       counted(pe_.population(*layer)->answers_missing(), "actor"),
                       excerpt(pe_.model().net().at(*layer).name));
  }
  return task_ ? task_->describe_wait() : "";
}

}  // namespace ganglion
