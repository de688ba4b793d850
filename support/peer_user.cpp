#include <ganglion/detail/peer_user.hpp>

#include <fmt/format.h>
#include <netinet/in.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

namespace ganglion {
namespace {

/// One end of a connection as the kernel's tables of IPv4 and IPv6 write it. A socket of IPv6 can
/// talk to one of IPv4, so an address may stand in either.
std::array<std::string, 2> as_listed(const sockaddr_storage& end) {
  std::array<std::uint32_t, 4> words{0, 0, htonl(0xFFFF)};
  in_port_t port = 0;
  if (end.ss_family == AF_INET) {
    const auto& address = reinterpret_cast<const sockaddr_in&>(end);
    words[3] = address.sin_addr.s_addr;
    port = address.sin_port;
  } else {
    const auto& address = reinterpret_cast<const sockaddr_in6&>(end);
    std::memcpy(words.data(), &address.sin6_addr, sizeof(words));
    port = address.sin6_port;
  }
  const bool is_v4 = words[0] == 0 && words[1] == 0 && words[2] == htonl(0xFFFF);
  return {is_v4 ? fmt::format("{:08X}:{:04X}", words[3], ntohs(port)) : "",
          fmt::format("{:08X}{:08X}{:08X}{:08X}:{:04X}", words[0], words[1], words[2], words[3],
                      ntohs(port))};
}

bool lists_as_own(const char* table, const std::string& local, const std::string& remote) {
  std::ifstream lines(table);
  const std::string ends = fmt::format(": {} {} ", local, remote);
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t at = line.find(ends); at != std::string::npos) {
      std::string unused;
      uid_t user = 0;
      std::uint64_t inode = 0;
      std::istringstream(line.substr(at + ends.size())) >> unused >> unused >> unused >> unused >>
          user >> unused >> inode;
      // A socket that nobody holds any more has no inode, and may be listed as root's.
      return inode != 0 && user == geteuid();
    }
  }
  return false;
}

}  // namespace

bool is_own_user(int connected_socket) {
  sockaddr_storage own{};
  sockaddr_storage peer{};
  socklen_t size = sizeof(own);
  if (getsockname(connected_socket, reinterpret_cast<sockaddr*>(&own), &size) != 0 ||
      getpeername(connected_socket, reinterpret_cast<sockaddr*>(&peer), &size) != 0) {
    return false;
  }
  const auto here = as_listed(own);
  const auto there = as_listed(peer);
  const auto is_listed = [&] {
    return lists_as_own("/proc/net/tcp", there[0], here[0]) ||
           lists_as_own("/proc/net/tcp6", there[1], here[1]);
  };
  // A table is read in pieces, and a line can slip between two while other sockets close.
  return is_listed() || is_listed();  // NOLINT(misc-redundant-expression)
}

}  // namespace ganglion
