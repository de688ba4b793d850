#include <ganglion/endpoint.hpp>

#include <arpa/inet.h>
#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include <ganglion/detail/wording.hpp>
#include <ganglion/error.hpp>

namespace ganglion {

endpoint endpoint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  if (is_bracketed) {
    host = host.substr(1, host.size() - 2);
  }
  endpoint result{std::string(host)};
  const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const auto read = std::from_chars(digits.begin(), digits.end(), result.port);
  if (host.empty() || host.find_first_of(is_bracketed ? "/ " : ":/ ") != std::string_view::npos ||
      read.ec != std::errc() || read.ptr != digits.end()) {
    throw input_error(excerpt(text) +
                      " is no host and port; write one such as node2:7411 or [::1]:7411");
  }
  return result;
}

std::string endpoint::text() const {
  if (is_rank()) {
    return fmt::format("{} {}", host, port);
  }
  return fmt::format("{}:{}", host.find(':') != std::string::npos ? "[" + host + "]" : host, port);
}

bool endpoint::is_loopback() const {
  in_addr v4{};
  in6_addr v6{};
  return host == "localhost" || is_in_process() ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 &&
          ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

}  // namespace ganglion
