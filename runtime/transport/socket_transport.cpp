#include "transport/transport.hpp"

#include <utility>  // Boost 1.74's Asio needs it first.

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/connect.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_future.hpp>
#include <boost/asio/write.hpp>
#include <map>
#include <mutex>
#include <thread>

#include <ganglion/detail/peer_user.hpp>
#include <ganglion/error.hpp>

#include "transport/tls.hpp"

namespace ganglion {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::chrono::milliseconds beat_time{250};
constexpr std::chrono::seconds greeting_time_max{4};
constexpr std::size_t greeting_bytes_max = 4096;
constexpr std::size_t strangers_max = 64;

struct tcp_connection {
  explicit tcp_connection(tcp::socket connected) : socket(std::move(connected)) {}

  template <class Use>
  void with_stream(Use use) {
    tls ? use(*tls) : use(socket);
  }

  tcp::socket socket;
  std::optional<asio::ssl::stream<tcp::socket&>> tls;
  connection_id id{};
  std::string address;
  std::string greeting;
  bool is_open = false;
  bool has_ended = false;
  std::size_t silent_beats = 0;

  std::array<char, 65536> received{};
  std::string incoming;                 ///< Of a length, or of a message.
  std::optional<std::uint64_t> length;  ///< Once it has come.
  std::string unsent;
  std::string sending;
};

using connection_ptr = std::shared_ptr<tcp_connection>;

/// Over TCP and perhaps TLS. On the wire a message is its length, in 64 bits, and its bytes. An
/// empty one is a heartbeat, and the first is the greeting.
///
/// Its thread does no other work and sends the heartbeats, so a busy process is never silent. Its
/// private functions run there alone, but for `put` and `resolve`. It is built on Asio, since CAF's
/// sockets do not let us check whose a certificate is.
class socket_transport final : public transport {
public:
  socket_transport(transport_settings given, transport_listener& listener)
      : given_(std::move(given)), listener_(&listener) {
    if (given_.tls) {
      tls_.emplace(make_tls_context(*given_.tls, given_.role).release());
    }
    thread_ = std::jthread([this] {
      const auto keeps_running = asio::make_work_guard(context_);
      context_.run();
    });
  }

  ~socket_transport() override { context_.stop(); }

  void dial(const endpoint& peer) override try {
    tcp::socket socket(context_);
    auto connecting = asio::async_connect(socket, resolve(peer), asio::use_future);
    // The system would wait minutes for a host that is down.
    if (connecting.wait_for(greeting_time_max) == std::future_status::timeout) {
      asio::post(context_, asio::use_future([&] { socket.close(); })).get();
      connecting.wait();
      throw boost::system::system_error(asio::error::timed_out);
    }
    connecting.get();
    const connection_ptr dialled = make_connection(std::move(socket));
    if (dialled->tls) {
      expect_name(dialled->tls->native_handle(), peer.host);
    }
    asio::post(context_, [this, dialled] { start(dialled); });
  } catch (const boost::system::system_error& error) {
    throw run_error(error.code().message());
  }

  std::uint16_t listen(const endpoint& own) override try {
    acceptor_.emplace(context_, resolve(own).begin()->endpoint());
    const std::uint16_t port = acceptor_->local_endpoint().port();
    asio::post(context_, [this] { accept(); });
    return port;
  } catch (const boost::system::system_error& error) {
    throw input_error(fmt::format("cannot listen on {}: {}", own.text(), error.code().message()));
  }

  void send(connection_id id, std::string message) override {
    std::unique_lock guard(mutex_);
    if (const auto found = connections_.find(id); found != connections_.end()) {
      const connection_ptr to = found->second;
      guard.unlock();
      put(to, message);
    }
  }

private:
  tcp::resolver::results_type resolve(const endpoint& place) {
    if (!tls_ && !place.is_loopback()) {
      throw input_error(fmt::format(
          "{} is not on loopback, so it needs TLS; give a certificate, its key and an authority",
          place.text()));
    }
    return tcp::resolver(context_).resolve(place.host == "localhost" ? "127.0.0.1" : place.host,
                                           std::to_string(place.port),
                                           tcp::resolver::numeric_service);
  }

  connection_ptr make_connection(tcp::socket socket) {
    auto made = std::make_shared<tcp_connection>(std::move(socket));
    error_code reading_tells;
    made->socket.set_option(tcp::no_delay(true), reading_tells);
    const tcp::endpoint peer = made->socket.remote_endpoint(reading_tells);
    made->address = endpoint{peer.address().to_string(), peer.port()}.text();
    if (tls_) {
      made->tls.emplace(made->socket, *tls_);
    }
    return made;
  }

  /// While a connection is open, other callers wait in the system's queue.
  void accept() {
    if (!acceptor_ || has_open_connection() || std::exchange(is_accepting_, true)) {
      return;
    }
    acceptor_->async_accept([this](error_code fault, tcp::socket caller) {
      is_accepting_ = false;
      if (fault) {
        return plan_beat();  // Such as too many open files, which would fail again at once.
      }
      if (!has_open_connection()) {
        if (connections_.size() == strangers_max) {
          end(connections_.begin()->second, close_cause::closed);
        }
        start(make_connection(std::move(caller)));
      }
      accept();
    });
  }

  void start(const connection_ptr& added) {
    added->id = connection_id{connections_made_++};
    {
      const std::lock_guard guard(mutex_);
      connections_[added->id] = added;
    }
    plan_beat();
    const auto greet = [this, added](error_code fault) {
      if (fault) {
        return end(added, close_cause::closed, fault);
      }
      if (!acceptor_) {
        put(added, given_.greeting);
      }
      read(added);
    };
    using side = asio::ssl::stream_base;
    added->tls ? added->tls->async_handshake(acceptor_ ? side::server : side::client, greet)
               : greet({});
  }

  /// Any thread may call it. Plain bytes leave from there if they can, since waking this one's
  /// takes longer than sending them.
  void put(const connection_ptr& to, std::string_view message) {
    std::unique_lock guard(mutex_);
    const std::uint64_t length = message.size();
    const bool was_idle = to->sending.empty() && to->unsent.empty();
    to->unsent.append(reinterpret_cast<const char*>(&length), sizeof(length)).append(message);
    if (was_idle && !to->tls && to->socket.is_open()) {
      const ssize_t sent = ::send(to->socket.native_handle(), to->unsent.data(), to->unsent.size(),
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
      to->unsent = to->unsent.substr(std::max<ssize_t>(sent, 0));
    }
    if (was_idle && !to->unsent.empty()) {
      guard.unlock();
      asio::dispatch(context_, [this, to] { write(to); });
    }
  }

  void write(const connection_ptr& to) {
    const std::lock_guard guard(mutex_);
    to->sending = std::exchange(to->unsent, {});
    if (to->sending.empty()) {
      return;
    }
    to->with_stream([&](auto& stream) {
      asio::async_write(stream, asio::buffer(to->sending),
                        [this, to](error_code fault, std::size_t) {
                          // After a fault the reading ends the connection, and knows more about
                          // why.
                          if (!fault) {
                            write(to);
                          }
                        });
    });
  }

  void read(const connection_ptr& from) {
    from->with_stream([&](auto& stream) {
      stream.async_read_some(asio::buffer(from->received),
                             [this, from](error_code fault, std::size_t count) {
                               fault ? end(from, close_cause::closed, fault)
                                     : take_bytes(from, {from->received.data(), count});
                               if (!from->has_ended) {
                                 read(from);
                               }
                             });
    });
  }

  void take_bytes(const connection_ptr& from, std::string_view bytes) {
    while (!bytes.empty() && !from->has_ended) {
      from->silent_beats = from->is_open ? 0 : from->silent_beats;
      const std::size_t wanted = from->length.value_or(sizeof(std::uint64_t));
      const std::string_view part = bytes.substr(0, wanted - from->incoming.size());
      bytes.remove_prefix(part.size());
      if ((from->incoming += part).size() == wanted) {
        from->length ? take_message(from) : take_length(from);
      }
    }
  }

  void take_length(const connection_ptr& from) {
    std::uint64_t length = 0;
    std::memcpy(&length, from->incoming.data(), sizeof(length));
    from->incoming.clear();
    if (!from->is_open && (length == 0 || length > greeting_bytes_max)) {
      end(from, close_cause::ill_formed);
    } else if (length > 0) {
      from->length = length;
    }
  }

  void take_message(const connection_ptr& from) {
    std::string message = std::exchange(from->incoming, {});
    from->length.reset();
    if (!from->is_open) {
      from->greeting = std::move(message);
      return take_greeting(from);
    }
    try {
      listener_->on_message(from->id, std::move(message));
    } catch (const std::exception&) {
      end(from, close_cause::ill_formed);
    }
  }

  void take_greeting(const connection_ptr& from) {
    if (from->greeting == given_.greeting && !tls_ && !is_own_user(from->socket.native_handle())) {
      return end(from, close_cause::other_user);
    }
    if (acceptor_) {
      put(from, given_.greeting);  // A peer of another version is still to hear which ours is.
    }
    if (from->greeting != given_.greeting) {
      return end(from, close_cause::other_version);
    }
    from->is_open = true;
    from->silent_beats = 0;
    if (acceptor_) {
      acceptor_->cancel();
      for (const auto& [id, other] : std::map(connections_)) {
        if (other != from) {
          end(other, close_cause::closed);
        }
      }
    }
    listener_->on_open(from->id, from->address);
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the map may hold the only other copy
  void end(connection_ptr ended, close_cause cause, error_code fault = {}) {
    if (std::exchange(ended->has_ended, true)) {
      return;
    }
    std::string tls_fault = ended->tls ? certificate_fault(ended->tls->native_handle()) : "";
    if (tls_fault.empty() && fault.category() == asio::error::get_ssl_category()) {
      const char* reason = ERR_reason_error_string(static_cast<unsigned>(fault.value()));
      tls_fault = reason != nullptr ? reason : "";
    }
    {
      const std::lock_guard guard(mutex_);
      ended->socket.close(fault);
      connections_.erase(ended->id);
    }
    listener_->on_end({ended->id, cause, ended->address, ended->greeting, tls_fault});
    if (ended->is_open) {
      accept();
    }
  }

  bool has_open_connection() const {
    return std::ranges::any_of(connections_,
                               [](const auto& entry) { return entry.second->is_open; });
  }

  void plan_beat() {
    if (!std::exchange(is_beating_, true)) {
      timer_.expires_after(beat_time);
      timer_.async_wait([this](error_code) { beat(); });
    }
  }

  // Beats are counted, and not seconds, so a process that was itself stopped blames nobody.
  void beat() {
    is_beating_ = false;
    for (const auto& [id, each] : std::map(connections_)) {
      const auto patience = each->is_open ? given_.silence_max : greeting_time_max;
      if (patience && ++each->silent_beats * beat_time > *patience) {
        end(each, close_cause::silent);
      } else if (each->is_open) {
        put(each, "");
      }
    }
    accept();
    if (!connections_.empty()) {
      plan_beat();
    }
  }

  transport_settings given_;
  transport_listener* listener_;
  std::optional<asio::ssl::context> tls_;
  asio::io_context context_;
  std::optional<tcp::acceptor> acceptor_;
  asio::steady_timer timer_{context_};
  std::mutex mutex_;  ///< For changing the connections, and for what they have to send.
  std::map<connection_id, connection_ptr> connections_;
  std::uint32_t connections_made_ = 0;
  bool is_accepting_ = false;
  bool is_beating_ = false;
  std::jthread thread_;  ///< Last, so that it is joined before anything is destroyed.
};

}  // namespace

std::unique_ptr<transport> make_socket_transport(transport_settings given,
                                                 transport_listener& listener) {
  return std::make_unique<socket_transport>(std::move(given), listener);
}

}  // namespace ganglion
