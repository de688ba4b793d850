#include "actors/engine.hpp"

#include <fmt/format.h>

#include <caf/actor_system_config.hpp>
#include <caf/send.hpp>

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
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::turn_message)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(ganglion::wait_answer)

namespace ganglion {

namespace {

/// Sends each call back. An actor that wrote to itself would keep its thread from all others.
class echo_actor final : public placed_actor {
public:
  using placed_actor::placed_actor;

  caf::behavior make_behavior() override {
    return {[](wake_call call) { return call; }};
  }

private:
  std::string identity() const override { return "an echo"; }
};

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

  caf::behavior make_behavior() override {
    // The actors of a population that an edit has replaced end as unreachable.
    set_down_handler([this](caf::down_msg& unit) {
      unit.reason == caf::exit_reason::unreachable ? advance() : quit(unit.reason);
    });
    return {[this](lone_packet& message) {
              node_.handle(std::move(message.item));
              advance();
            },
            [this](link_message& message) {
              for (packet& item : message.packets) {
                node_.handle(std::move(item));
              }
              advance();
            },
            [this](const std::string& message) {
              for (packet& item : directory_->others->unpack(message)) {
                node_.handle(std::move(item));
              }
              advance();
            },
            [this](turn_message& message) {
              node_.begin_timed_turn(std::move(message.turn));
              advance();
            },
            [this](turn_result& result) {
              populations_.at(result.layer)->take(result);
              advance();
            },
            [this](query_result& result) {
              populations_.at(result.layer)->take(result);
              advance();
            },
            [this](wake_call) {
              node_.wake();
              advance();
            },
            [this](wait_inquiry) {
              tell(directory_->host, wait_answer{node_.id(), node_.describe_waits()});
            }};
  }

private:
  std::string identity() const override { return directory_->model->nodes().label(node_.id()); }

  // All the mail is read first, so that packets for one link share a message.
  void advance() {
    if (mailbox().empty()) {
      node_.advance();
    }
  }

  void to_neighbour(node_id neighbour, packet_batch& packets) override {
    if (const caf::actor& target = directory_->nodes[index_of(neighbour)]) {
      packets.size() == 1 ? tell(target, lone_packet{std::move(packets.front())})
                          : tell(target, link_message{std::move(packets)});
    } else {
      directory_->others->send(neighbour, packets);
    }
  }

  void to_host(packet_batch packets) override {
    tell(directory_->host, link_message{std::move(packets)});
  }

  void hand_back(std::shared_ptr<timed_turn> turn) override {
    tell(directory_->host, turn_message{std::move(turn)});
  }

  std::size_t take_spawn_count() override {
    return directory_->threads->home(thread_)->take_spawn_count();
  }

  void wake_later() override {
    if (!echo_) {
      echo_ = spawn<echo_actor, spawn_quietly>(directory_->threads->home(thread_));
    }
    send(echo_, wake_call{});
  }

  std::unique_ptr<local_population> make_population(layer_id layer,
                                                    const latch_layouts& slots) override {
    if (!directory_->model->has_own_actors(layer)) {
      return make_block_population(*directory_->model, layer,
                                   directory_->model->members_on(layer, node_.id()), slots);
    }
    auto made =
        std::make_unique<actor_population>(*directory_, *this, node_.id(), thread_, layer, slots);
    populations_[layer] = made.get();
    return made;
  }

  const actor_directory* directory_;
  std::size_t thread_;
  ganglion::node node_;
  std::map<layer_id, actor_population*> populations_;
  caf::actor echo_;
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

  caf::behavior make_behavior() override {
    set_down_handler(
        [this](caf::down_msg& node) { mail_->found.failures.push_back(describe(node.reason)); });
    return {
        [this](link_message& message) {
          std::ranges::move(message.packets, std::back_inserter(mail_->packets));
        },
        [](turn_message& message) { message.turn->is_back = true; },
        [this](wait_answer& answer) { mail_->found.waits[answer.node] = std::move(answer.waits); },
        [](wake_call) {}};
  }

private:
  std::string identity() const override { return "the host"; }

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
          system_->actors.spawn<node_actor, spawn_quietly>(&directory, node, homes[index_of(node)]);
    }
  }
  directory.host = system_->actors.spawn<host_actor, spawn_quietly>(&directory, &system_->mail);
}

engine::~engine() = default;

void engine::send(packet_batch packets) {
  const actor_directory& directory = system_->directory;
  caf::send_as(directory.host, directory.nodes[index_of(directory.model->nodes().host_node())],
               link_message{std::move(packets)});
}

void engine::send(std::shared_ptr<timed_turn> turn) {
  const actor_directory& directory = system_->directory;
  const caf::actor& pe = directory.nodes[index_of(turn->pe)];
  pe->eq_impl(caf::make_message_id(), nullptr, directory.threads->home(0),
              turn_message{std::move(turn)});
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

stall_report engine::inquire() {
  const actor_directory& directory = system_->directory;
  for (const caf::actor& node : directory.nodes) {
    if (node) {
      caf::send_as(directory.host, node, wait_inquiry{});
    }
  }
  run_until([] { return false; });
  stall_report& found = system_->mail.found;
  return {found.failures, std::exchange(found.waits, {})};
}

void engine::deliver(node_id node, std::string message) {
  if (const caf::actor& target = system_->directory.nodes.at(index_of(node))) {
    caf::anon_send(target, std::move(message));
  }
}

void engine::nudge() {
  caf::anon_send(system_->directory.host, wake_call{});
}

}  // namespace ganglion
