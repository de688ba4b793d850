#include "actors/engine.hpp"

#include <fmt/format.h>

#include <caf/actor_system_config.hpp>

#include "actors/actor_population.hpp"
#include "fabric/controller_client.hpp"
#include "partition/processes.hpp"
#include "pe/processor.hpp"

namespace ganglion {

struct link_message {
  packet_batch packets;
};
/// The usual case. It needs no allocation of its own, which another core would have to fetch.
// NOLINTNEXTLINE(bugprone-exception-escape): moving a variant is taken to throw
struct lone_packet {
  packet item;
};
/// Goes straight from the host to each node, since the links may lead through a dead one.
struct wait_inquiry {};
struct wake_call {};
/// From another process.
struct packed_message {
  std::string bytes;
};

struct turn_message {
  std::shared_ptr<timed_turn> turn;
};
struct wait_answer {
  node_id node;
  std::vector<std::string> waits;
};

}  // namespace ganglion

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::link_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::lone_packet)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::wait_inquiry)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::wake_call)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::packed_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::turn_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::wait_answer)

namespace ganglion {

namespace {

/// A PE or a controller. It talks only to its neighbours, its own units, and perhaps the host.
class node_actor final : public placed_actor, link_port, population_maker {
public:
  node_actor(caf::actor_config& config, const actor_directory* directory, node_id id,
             std::size_t thread)
      : placed_actor(config, directory->threads->home(thread)),
        directory_(directory),
        thread_(thread),
        node_(*directory->model, id, *this,
              [this](ganglion::node& owner) -> std::unique_ptr<node_client> {
                if (!directory_->model->nodes().is_pe(owner.id())) {
                  return std::make_unique<controller_client>(*directory_->model, owner);
                }
                return std::make_unique<processor>(*directory_->model, owner,
                                                   static_cast<population_maker&>(*this));
              }) {}

  void on(lone_packet& message) { node_.handle(std::move(message.item)); }
  void on(link_message& message) { handle_all(message.packets); }
  void on(const packed_message& message) {
    packet_batch packets = directory_->others->unpack(message.bytes);
    handle_all(packets);
  }
  void on(turn_message& message) { node_.begin_timed_turn(std::move(message.turn)); }
  void on(turn_result& result) { populations_[index_of(result.layer)]->take(result); }
  void on(query_result& result) { populations_[index_of(result.layer)]->take(result); }
  void on(wake_call /*call*/) { node_.wake(); }
  void on(wait_inquiry /*inquiry*/) {
    tell(directory_->host, wait_answer{node_.id(), node_.describe_waits()});
  }

private:
  std::string identity() const override { return directory_->model->nodes().label(node_.id()); }

  void handle(caf::mailbox_element_ptr& element) override {
    dispatch<turn_result, lone_packet, link_message, packed_message, turn_message, query_result,
             wake_call, wait_inquiry>(*this, element);
  }

  void handle_all(packet_batch& packets) {
    for (packet& item : packets) {
      node_.handle(std::move(item));
    }
  }

  // All the mail is read first, so that packets for one link share a message.
  void after_mail() override { node_.advance(); }

  void to_neighbour(node_id neighbour, packet_batch& packets) override {
    const caf::actor& target = directory_->nodes[index_of(neighbour)];
    if (!target) {
      directory_->others->send(neighbour, packets);
    } else if (packets.size() == 1) {
      draft_message<lone_packet> message(home());
      message->item = std::move(packets.front());
      message.send(target);
    } else {
      tell(target, link_message{std::move(packets)});
    }
  }

  void to_host(packet_batch packets) override {
    tell(directory_->host, link_message{std::move(packets)});
  }

  void hand_back(std::shared_ptr<timed_turn> turn) override {
    tell(directory_->host, turn_message{std::move(turn)});
  }

  std::size_t take_spawn_count() override { return home()->take_spawn_count(); }

  void wake_later() override { tell(directory_->nodes[index_of(node_.id())], wake_call{}); }

  std::unique_ptr<local_population> make_population(layer_id layer,
                                                    const latch_layouts& slots) override {
    if (!directory_->model->has_own_actors(layer)) {
      return make_block_population(*directory_->model, layer,
                                   directory_->model->members_on(layer, node_.id()), slots);
    }
    auto made =
        std::make_unique<actor_population>(*directory_, *this, node_.id(), thread_, layer, slots);
    populations_.resize(std::max(populations_.size(), index_of(layer) + 1));
    populations_[index_of(layer)] = made.get();
    return made;
  }

  const actor_directory* directory_;
  std::size_t thread_;
  ganglion::node node_;
  std::vector<actor_population*> populations_;  ///< By layer.
};

/// What the host's actor has heard. That actor runs on the host's own thread, so nothing is locked.
struct host_mail {
  packet_batch packets;
  stall_report found;
};

/// In a worker it only hears of failures and waits.
class host_actor final : public placed_actor {
public:
  host_actor(caf::actor_config& config, const actor_directory* directory, host_mail* mail)
      : placed_actor(config, directory->threads->home(0)), mail_(mail) {
    for (const caf::actor& node : directory->nodes) {
      if (node) {
        monitor(node);
      }
    }
  }

  void on(link_message& message) {
    std::ranges::move(message.packets, std::back_inserter(mail_->packets));
  }
  static void on(turn_message& message) { message.turn->is_back = true; }
  void on(wait_answer& answer) { mail_->found.waits[answer.node] = std::move(answer.waits); }
  static void on(wake_call /*call*/) {}

private:
  std::string identity() const override { return "the host"; }

  void handle(caf::mailbox_element_ptr& element) override {
    dispatch<link_message, turn_message, wait_answer, wake_call>(*this, element);
  }

  void hear_of_failure(std::string description) override {
    mail_->found.failures.push_back(std::move(description));
  }

  host_mail* mail_;
};

bool is_remote(const remote_nodes* others, node_id node) {
  return others != nullptr && others->holds(node);
}

actor_directory start_directory(const partitioned_model& model, remote_nodes* others) {
  actor_directory directory{.model = &model, .others = others, .pes = model.nodes().working_pes()};
  std::erase_if(directory.pes, [&](node_id pe) { return is_remote(others, pe); });
  directory.busy_pes = std::max<std::size_t>(count_busy_pes(model, directory.pes), 1);
  return directory;
}

caf::actor_system_config& with_scheduler(caf::actor_system_config& config,
                                         actor_directory& directory, const run_options& options) {
  const partitioned_model& model = *directory.model;
  // Edits may put units on any PE.
  const std::size_t workers =
      std::max(directory.pes.size(), model.grain() == grain::pe ? 0 : model.schema().unit_count());
  const std::size_t threads = std::min(options.threads, workers);
  config.module_factories.emplace_back(
      [&directory, threads, seed = options.delivery_seed](caf::actor_system& system) {
        std::function<void()> look_for_mail;
        if (directory.others != nullptr) {
          look_for_mail = [others = directory.others] { others->look_for_mail(); };
        }
        // NOLINTNEXTLINE(cppcoreguidelines-owning-memory): CAF takes it over
        return directory.threads = new scheduler(system, threads, seed, std::move(look_for_mail));
      });
  return config;
}

}  // namespace

struct engine::system {
  system(const partitioned_model& model, const run_options& options, remote_nodes* others)
      : directory(start_directory(model, others)),
        actors(with_scheduler(config, directory, options)) {}
  system(const system&) = delete;
  system& operator=(const system&) = delete;

  ~system() {
    directory.threads->halt();
    // Actors hold no handles in a circle, so this ends them all.
    directory.host = nullptr;
    directory.nodes.clear();
  }

  host_mail mail;
  actor_directory directory;
  caf::actor_system_config config;
  caf::actor_system actors;
};

engine::engine(const partitioned_model& model, const run_options& options, remote_nodes* others)
    : system_(std::make_unique<system>(model, options, others)) {
  actor_directory& directory = system_->directory;
  const auto homes = divide_nodes(model.nodes(), directory.pes, directory.busy_pes,
                                  directory.threads->thread_count());
  directory.nodes.resize(homes.size());
  for (const node_id node : model.nodes().working_nodes()) {
    if (!is_remote(others, node)) {
      directory.nodes[index_of(node)] =
          spawn_placed<node_actor>(system_->actors, &directory, node, homes[index_of(node)]);
    }
  }
  directory.host = spawn_placed<host_actor>(system_->actors, &directory, &system_->mail);
}

engine::~engine() = default;

void engine::send(packet_batch packets) {
  const actor_directory& directory = system_->directory;
  send_message(directory.nodes[index_of(directory.model->nodes().host_node())],
               link_message{std::move(packets)}, directory.threads->home(0));
}

void engine::send(std::shared_ptr<timed_turn> turn) {
  const actor_directory& directory = system_->directory;
  const caf::actor& pe = directory.nodes[index_of(turn->pe)];
  send_message(pe, turn_message{std::move(turn)}, directory.threads->home(0));
}

packet_batch& engine::packets() {
  return system_->mail.packets;
}

bool engine::run_until(const std::function<bool()>& done) {
  return system_->directory.threads->run_until(done);
}

bool engine::sleep(std::chrono::milliseconds time_max) {
  return system_->directory.threads->sleep(time_max);
}

idle_work& engine::spare_time() {
  return system_->directory.threads->spare_time();
}

stall_report engine::inquire() {
  const actor_directory& directory = system_->directory;
  for (const caf::actor& node : directory.nodes) {
    if (node) {
      send_message(node, wait_inquiry{}, directory.threads->home(0));
    }
  }
  run_until([] { return false; });
  stall_report& found = system_->mail.found;
  return {found.failures, std::exchange(found.waits, {})};
}

void engine::deliver(node_id node, std::string message) {
  if (const caf::actor& target = system_->directory.nodes.at(index_of(node))) {
    send_message(target, packed_message{std::move(message)}, nullptr);
  }
}

void engine::nudge() {
  send_message(system_->directory.host, wake_call{}, nullptr);
}

}  // namespace ganglion
