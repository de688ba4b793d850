#include <map>
#include <mutex>

#include <ganglion/error.hpp>

#include "transport/transport.hpp"

namespace ganglion {

namespace {

/// Hands each message straight to a worker or host in this process, and opens no socket.
class in_process_transport final : public transport {
public:
  in_process_transport(std::string greeting, transport_listener& listener)
      : greeting_(std::move(greeting)), listener_(&listener) {}

  ~in_process_transport() override {
    const std::lock_guard guard(mutex);
    std::erase_if(ports, [this](const auto& entry) { return entry.second == this; });
    for (const auto& [id, peer] : peers_) {
      peer.end->peers_.erase(peer.id);
      peer.end->listener_->on_end({peer.id, close_cause::closed, address, greeting_});
    }
  }

  void dial(const endpoint& peer) override {
    const std::lock_guard guard(mutex);
    const auto found = ports.find(peer.port);
    if (!peer.is_in_process() || found == ports.end() || !found->second->peers_.empty()) {
      throw run_error("no idle worker of this process is there");
    }
    in_process_transport& other = *found->second;
    const connection_id own_id{connections_made_++};
    const connection_id other_id{other.connections_made_++};
    if (other.greeting_ != greeting_) {
      return listener_->on_end({own_id, close_cause::other_version, address, other.greeting_});
    }
    peers_[own_id] = {&other, other_id};
    other.peers_[other_id] = {this, own_id};
    other.listener_->on_open(other_id, address);
    listener_->on_open(own_id, address);
  }

  std::uint16_t listen(const endpoint& /*own*/) override {
    const std::lock_guard guard(mutex);
    std::uint16_t port = 1;
    while (!ports.try_emplace(port, this).second) {
      ++port;
    }
    return port;
  }

  void send(connection_id connection, std::string message) override {
    const std::lock_guard guard(mutex);
    if (const auto found = peers_.find(connection); found != peers_.end()) {
      found->second.end->listener_->on_message(found->second.id, std::move(message));
    }
  }

private:
  struct far_end {
    in_process_transport* end;
    connection_id id;
  };

  static constexpr auto address = "this process";
  // NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): ports are the process's own
  /// For all of them. A host passes a message on while it is being given that.
  static inline std::recursive_mutex mutex;
  static inline std::map<std::uint16_t, in_process_transport*> ports;
  // NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

  std::string greeting_;
  transport_listener* listener_;
  std::map<connection_id, far_end> peers_;
  std::uint32_t connections_made_ = 0;
};

}  // namespace

std::unique_ptr<transport> make_in_process_transport(transport_settings given,
                                                     transport_listener& listener) {
  return std::make_unique<in_process_transport>(std::move(given.greeting), listener);
}

}  // namespace ganglion
