#include "monitor/server.hpp"

#include <utility>  // Boost 1.74's Asio needs it first.

#include <fmt/format.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include <algorithm>
#include <list>
#include <sstream>
#include <thread>

#include <ganglion/detail/peer_user.hpp>
#include <ganglion/error.hpp>

#include "monitor/requests.hpp"
#include "output/json.hpp"

namespace ganglion::frontend {

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t connections_max = 32;
constexpr std::size_t streams_max = 16;
constexpr std::uint32_t header_bytes_max = 8192;
constexpr std::uint64_t body_bytes_max = 1024;
/// For a request and its reply. A stream that has taken nothing for so long gives up its place to
/// a new one.
constexpr std::chrono::seconds patience{5};
constexpr std::chrono::milliseconds farewell_time{300};
/// The system's own buffer grows to megabytes, in which a slow client's frames would go stale.
constexpr int socket_buffer_bytes = 1 << 16;

bulletin plain(std::string lines) {
  return {std::make_shared<const std::string>(std::move(lines))};
}

bulletin farewell(std::string_view state, std::string_view why) {
  json line{{"event", "end"}, {"state", state}};
  if (!why.empty()) {
    line["error"] = why;
  }
  return plain(as_text(line));
}

std::string as_http(const monitor_reply& reply) {
  http::response<http::string_body> message(http::int_to_status(reply.status), 11, reply.body);
  message.set(http::field::content_type, reply.type + "; charset=utf-8");
  message.set(http::field::cache_control, "no-store");
  message.set("X-Content-Type-Options", "nosniff");
  // In another site's frame, its buttons could be clicked unseen.
  message.set("Content-Security-Policy",
              "default-src 'self'; img-src data:; frame-ancestors 'none'");
  message.keep_alive(false);
  if (!reply.streams) {
    message.prepare_payload();
  }
  return (std::ostringstream() << message).str();
}

struct client {
  explicit client(tcp::socket accepted) : socket(std::move(accepted)) {
    parser.header_limit(header_bytes_max);
    parser.body_limit(body_bytes_max);
  }

  tcp::socket socket;
  bool is_welcome = false;
  asio::steady_timer deadline{socket.get_executor()};
  boost::beast::flat_buffer received{header_bytes_max + body_bytes_max};
  http::request_parser<http::string_body> parser;
  std::optional<stream_set> streams;
  backlog unsent;
  std::optional<std::chrono::steady_clock::time_point> writing_since;
};

using client_ptr = std::shared_ptr<client>;

}  // namespace

/// Its private functions run on the server's thread alone.
class monitor_server::implementation {
public:
  implementation(std::uint16_t wanted_port, bool takes_any_user)
      : acceptor_(context_, {asio::ip::address_v4::loopback(), wanted_port}),
        takes_any_user_(takes_any_user),
        port(acceptor_.local_endpoint().port()) {
    accept();
    thread_ = std::jthread([this] { context_.run(); });
  }

  ~implementation() {
    asio::post(context_, [this] { say_farewell(); });
  }

  void add_greeting(bulletin line, std::optional<stream> kind) {
    asio::post(context_, [this, kind, line = std::move(line)] {
      greetings_.emplace_back(line, kind);
      send_to_streams(line, kind);
    });
  }

  void set_farewell(bulletin line) {
    asio::post(context_, [this, line = std::move(line)] { farewell_ = line; });
  }

  void publish(stream kind, bulletin news) {
    asio::post(context_, [this, kind, news = std::move(news)] {
      last_frame_ = news.is_frame ? news : last_frame_;
      send_to_streams(news, kind);
    });
  }

private:
  void accept() {
    acceptor_.async_accept([this](error_code fault, tcp::socket accepted) {
      if (is_ending_) {
        return;
      }
      if (fault) {
        // Such as too many open files, which would fail again at once.
        pause_.expires_after(farewell_time);
        return pause_.async_wait([this](error_code) { accept(); });
      }
      const bool is_welcome = takes_any_user_ || is_own_user(accepted.native_handle());
      clients_.emplace_back(std::make_shared<client>(std::move(accepted)))->is_welcome = is_welcome;
      await_request(clients_.back());
      if (clients_.size() > connections_max) {
        // Another user's go first, so that they crowd nobody out.
        drop(*std::ranges::min_element(clients_, {}, [](const client_ptr& each) {
          return std::pair(each->streams.has_value(), each->is_welcome);
        }));
      }
      accept();
    });
  }

  void await_request(const client_ptr& guest) {
    guest->deadline.expires_after(patience);
    guest->deadline.async_wait([this, guest](error_code called_off) {
      if (!called_off && !guest->streams) {
        drop(guest);
      }
    });
    http::async_read(guest->socket, guest->received, guest->parser,
                     [this, guest](error_code fault, std::size_t) {
                       if (guest->socket.is_open()) {
                         reply(guest, fault ? refusal(fault) : carry_out(*guest));
                       }
                     });
  }

  static monitor_reply refusal(error_code fault) {
    if (fault == http::error::header_limit || fault == http::error::buffer_overflow) {
      return {431, fmt::format("a header may have up to {} bytes\n", header_bytes_max)};
    }
    if (fault == http::error::body_limit) {
      return {413, fmt::format("a body may have up to {} bytes\n", body_bytes_max)};
    }
    return {400, fault.message() + "\n"};
  }

  monitor_reply carry_out(const client& guest) {
    if (!guest.is_welcome) {
      return {403,
              "the monitor answers only the user who started the run, unless it has --any-user\n"};
    }
    const auto& asked = guest.parser.get();
    monitor_reply result = answer({std::string(asked.method_string()), std::string(asked.target()),
                                   std::string(asked["Host"]), std::string(asked["Origin"]),
                                   std::string(asked["Sec-Fetch-Site"])},
                                  run);
    if (result.streams && !make_room_for_stream()) {
      return {503, fmt::format("{} clients are attached already; close one\n", streams_max)};
    }
    return result;
  }

  bool make_room_for_stream() {
    const auto is_stream = [](const client_ptr& each) { return each->streams.has_value(); };
    if (std::cmp_less(std::ranges::count_if(clients_, is_stream), streams_max)) {
      return true;
    }
    const auto silent = std::ranges::find_if(clients_, [](const client_ptr& each) {
      return each->writing_since &&
             std::chrono::steady_clock::now() - *each->writing_since > patience;
    });
    if (silent == clients_.end()) {
      return false;
    }
    drop(*silent);
    return true;
  }

  void reply(const client_ptr& guest, const monitor_reply& result) {
    guest->unsent.add(plain(as_http(result)));
    guest->streams = result.streams;
    if (guest->streams) {
      error_code is_only_a_hint;
      guest->socket.set_option(tcp::socket::send_buffer_size(socket_buffer_bytes), is_only_a_hint);
      for (const auto& [line, kind] : greetings_) {
        if (!kind || holds(*guest->streams, *kind)) {
          guest->unsent.add(line);
        }
      }
      if (last_frame_ && holds(*guest->streams, stream::frame)) {
        guest->unsent.add(*last_frame_);
      }
      count_wishes();
    }
    await_leaving(guest);
    write_next(guest);
  }

  /// Closing a socket with bytes unread would reset it, and the reply might be lost.
  void await_leaving(const client_ptr& guest) {
    guest->received.clear();
    guest->socket.async_read_some(guest->received.prepare(header_bytes_max),
                                  [this, guest](error_code fault, std::size_t) {
                                    fault || guest->streams ? drop(guest) : await_leaving(guest);
                                  });
  }

  void write_next(const client_ptr& guest) {
    if (guest->writing_since) {
      return;
    }
    if (const auto bytes = guest->unsent.take()) {
      guest->writing_since = std::chrono::steady_clock::now();
      asio::async_write(guest->socket, asio::buffer(*bytes),
                        [this, guest, bytes](error_code fault, std::size_t) {
                          guest->writing_since.reset();
                          fault ? drop(guest) : write_next(guest);
                        });
    } else if (!guest->streams || is_ending_) {
      error_code is_gone;
      guest->socket.shutdown(tcp::socket::shutdown_send, is_gone);
    }
  }

  // NOLINTNEXTLINE(performance-unnecessary-value-param): the list may hold the only other copy
  void drop(client_ptr guest) {
    error_code is_gone;
    guest->socket.close(is_gone);
    guest->deadline.cancel();
    clients_.remove(guest);
    count_wishes();
    if (is_ending_ && clients_.empty()) {
      context_.stop();
    }
  }

  void count_wishes() {
    stream_set all;
    for (const client_ptr& each : clients_) {
      all |= each->streams.value_or(stream_set());
    }
    wanted = all;
  }

  /// Without a `kind`, to all of them.
  void send_to_streams(const bulletin& news, std::optional<stream> kind) {
    for (const client_ptr& each : clients_) {
      if (each->streams && (!kind || holds(*each->streams, *kind))) {
        each->unsent.add(news);
        write_next(each);
      }
    }
  }

  void say_farewell() {
    is_ending_ = true;
    acceptor_.close();
    send_to_streams(farewell_, {});
    // A report may take a browser some time to read. One that has read it leaves at once.
    const bool is_long = holds(wanted, stream::report);
    std::erase_if(clients_,
                  [](const client_ptr& each) { return !each->streams && !each->writing_since; });
    pause_.expires_after(clients_.empty() ? std::chrono::milliseconds()
                         : is_long        ? patience
                                          : farewell_time);
    pause_.async_wait([this](error_code) { context_.stop(); });
  }

  asio::io_context context_;
  tcp::acceptor acceptor_;
  bool takes_any_user_;
  asio::steady_timer pause_{context_};
  std::list<client_ptr> clients_;  ///< Oldest first.
  std::vector<std::pair<bulletin, std::optional<stream>>> greetings_;
  bulletin farewell_ = farewell("failed", {});
  std::optional<bulletin> last_frame_;
  bool is_ending_ = false;

public:
  const std::uint16_t port;
  frontend::steering run;
  std::atomic<stream_set> wanted;

private:
  std::jthread thread_;  ///< Last, so that it is joined before anything is destroyed.
};

monitor_server::monitor_server(std::uint16_t port, bool takes_any_user) try
    : self_(std::make_unique<implementation>(port, takes_any_user)) {
} catch (const boost::system::system_error& error) {
  throw input_error(
      fmt::format("--listen: cannot listen on port {}: {}; choose another, or 0 for any", port,
                  error.code().message()));
}

monitor_server::~monitor_server() = default;

std::uint16_t monitor_server::port() const {
  return self_->port;
}

steering& monitor_server::steering() {
  return self_->run;
}

stream_set monitor_server::wanted() const {
  return self_->wanted;
}

void monitor_server::add_greeting(std::string line, std::optional<stream> kind) {
  self_->add_greeting(plain(std::move(line)), kind);
}

void monitor_server::set_outcome(std::string_view state, std::string_view why) {
  self_->set_farewell(farewell(state, why));
}

void monitor_server::publish(stream kind, bulletin news) {
  self_->publish(kind, std::move(news));
}

}  // namespace ganglion::frontend
