#include "monitor/client.hpp"

#include <utility>  // Boost 1.74's Asio needs it first.

#include <fmt/format.h>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http.hpp>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion::frontend {

void ask_monitor(const endpoint& address, bool is_post, const std::string& target,
                 const std::function<bool(std::string_view line)>& hear) try {
  namespace web = boost::beast::http;
  constexpr std::size_t line_bytes_max = std::size_t{64} << 20U;
  boost::asio::io_context context;
  boost::beast::tcp_stream line(context);
  line.connect(
      boost::asio::ip::tcp::resolver(context).resolve(address.host, std::to_string(address.port)));
  web::request<web::empty_body> request(is_post ? web::verb::post : web::verb::get, target, 11);
  request.set(web::field::host, address.text());
  web::write(line, request);

  // Only this waits with a limit: a stream is silent for as long as its run is paused.
  std::string received;
  auto buffer = boost::asio::dynamic_buffer(received, line_bytes_max);
  web::response_parser<web::empty_body> reply;
  line.expires_after(std::chrono::seconds(5));
  web::async_read_header(line, buffer, reply, [](boost::system::error_code fault, std::size_t) {
    if (fault) {
      throw boost::system::system_error(fault);
    }
  });
  context.run();

  for (boost::system::error_code has_ended;;) {
    const std::size_t length = boost::asio::read_until(
        line.socket(), boost::asio::dynamic_buffer(received, line_bytes_max), '\n', has_ended);
    const std::string_view text(received.data(), has_ended ? 0 : length - 1);
    if (reply.get().result() != web::status::ok) {
      throw run_error(fmt::format("{} refused, with status {}: {}", address.text(),
                                  reply.get().result_int(), excerpt(text)));
    }
    if (has_ended || !hear(text)) {
      return;
    }
    received.erase(0, length);
  }
} catch (const boost::system::system_error& error) {
  throw run_error(fmt::format("no run answers at {}: {}; start one with --listen {}",
                              address.text(), error.code().message(), address.port));
}

}  // namespace ganglion::frontend
