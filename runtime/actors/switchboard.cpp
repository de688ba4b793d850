#include "actors/switchboard.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <caf/actor_system_config.hpp>
#include <caf/io/middleman.hpp>
#include <caf/openssl/manager.hpp>
#include <caf/openssl/middleman_actor.hpp>
#include <caf/scoped_actor.hpp>
#include <caf/send.hpp>

#include <ganglion/descriptor.hpp>
#include <ganglion/error.hpp>

#include "actors/line_broker.hpp"

namespace ganglion {

namespace {

constexpr timeval connection_time_max{4, 0};

std::string without_alias(const endpoint& place) {
  return place.host == "localhost" ? "127.0.0.1" : place.host;
}

/// Returns the number of an address at which `peer` answers. CAF would wait minutes for a host that
/// is down, and not say why it failed.
std::string find_answering_address(const endpoint& peer) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(without_alias(peer).c_str(), std::to_string(peer.port).c_str(),
                                     &wanted, &found);
      status != 0) {
    throw run_error(gai_strerror(status));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  std::error_code cause;
  for (; found != nullptr; found = found->ai_next) {
    try {
      const descriptor line(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
      setsockopt(line.number(), SOL_SOCKET, SO_SNDTIMEO, &connection_time_max, sizeof(timeval));
      checked(connect(line.number(), found->ai_addr, found->ai_addrlen));
      std::array<char, NI_MAXHOST> number{};
      getnameinfo(found->ai_addr, found->ai_addrlen, number.data(), number.size(), nullptr, 0,
                  NI_NUMERICHOST);
      return number.data();
    } catch (const std::system_error& error) {
      cause = error.code().value() == EINPROGRESS ? make_error_code(std::errc::timed_out)
                                                  : error.code();
    }
  }
  throw run_error(cause.message());
}

caf::actor_system_config& for_lines(caf::actor_system_config& config,
                                    const std::optional<tls_files>& tls) {
  // The broker runs in the I/O module's own thread. The scheduler has next to nothing to do, and
  // with this policy it sleeps.
  config.set("scheduler.policy", caf::atom("sharing")).set("scheduler.max-threads", 1);
  config.set("middleman.workers", 0).load<caf::io::middleman>();
  if (tls) {
    tls->require_usable();
    config.load<caf::openssl::manager>();
    config.openssl_certificate = tls->certificate;
    config.openssl_key = tls->key;
    config.openssl_cafile = tls->authority;
  }
  return config;
}

caf::actor start_broker(caf::actor_system& actors, const switchboard::settings& given,
                        line_listener& listener) {
  caf::actor_config config(&actors.middleman().backend());
  return actors.spawn_class<line_broker, caf::no_spawn_options>(config, &given, &listener);
}

}  // namespace

struct switchboard::system {
  system(settings chosen, line_listener& listener)
      : given(std::move(chosen)),
        actors(for_lines(config, given.tls)),
        broker(start_broker(actors, given, listener)),
        sockets(given.tls ? caf::openssl::make_middleman_actor(actors, broker)
                          : caf::io::make_middleman_actor(actors, broker)) {}
  system(const system&) = delete;
  system& operator=(const system&) = delete;

  ~system() {
    caf::anon_send_exit(sockets, caf::exit_reason::kill);
    caf::anon_send_exit(broker, caf::exit_reason::user_shutdown);
  }

  void require_tls_for(const endpoint& place) const {
    if (!given.tls && !place.is_loopback()) {
      throw input_error(fmt::format(
          "{} is not on loopback, so it needs TLS; give a certificate, its key and an authority",
          place.text()));
    }
  }

  settings given;
  caf::actor_system_config config;
  caf::actor_system actors;
  caf::actor broker;
  caf::io::middleman_actor sockets;  ///< Hands the broker those that it opens.
};

switchboard::switchboard(settings given, line_listener& listener)
    : system_(std::make_unique<system>(std::move(given), listener)) {}

switchboard::~switchboard() = default;

void switchboard::dial(const endpoint& peer) {
  system_->require_tls_for(peer);
  const std::string address = find_answering_address(peer);
  const caf::scoped_actor self(system_->actors, true);
  bool is_connected = false;
  self->request(system_->sockets, caf::infinite, caf::connect_atom::value, address, peer.port)
      .receive([&](const caf::node_id&, const caf::strong_actor_ptr&,
                   const std::set<std::string>&) { is_connected = true; },
               [](const caf::error&) {});
  if (!is_connected) {
    throw run_error("the connection failed");
  }
}

std::uint16_t switchboard::listen(const endpoint& own) {
  system_->require_tls_for(own);
  const caf::scoped_actor self(system_->actors, true);
  std::uint16_t port = 0;
  self->request(system_->sockets, caf::infinite, caf::open_atom::value, own.port,
                without_alias(own), true)
      .receive([&](std::uint16_t opened) { port = opened; }, [](const caf::error&) {});
  if (port == 0) {
    throw input_error(fmt::format(
        "cannot listen on {}: the port is taken or reserved, or the address is not this computer's",
        own.text()));
  }
  return port;
}

void switchboard::send(line_id line, std::string message) {
  caf::anon_send(system_->broker, line_broker::send_atom::value, static_cast<std::uint32_t>(line),
                 std::move(message));
}

}  // namespace ganglion
