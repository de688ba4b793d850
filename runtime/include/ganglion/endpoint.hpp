#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace ganglion {

/// Where a worker listens.
struct endpoint {
  std::string host;  ///< A name, or an address of IPv4 or IPv6.
  std::uint16_t port = 0;

  /// From "node2:7411" or "[::1]:7411". Throws `input_error`.
  static endpoint parse(std::string_view text);
  /// For a `worker` on a thread of the host's own process. It chooses its own port.
  static endpoint in_process() { return {"in process"}; }
  bool is_in_process() const { return host == in_process().host; }
  /// Of a `cluster`.
  static endpoint of_rank(std::uint16_t rank) { return {"MPI rank", rank}; }
  bool is_rank() const { return host == of_rank(0).host; }

  std::string text() const;
  /// Only "localhost" and numeric addresses count. Another name could come to mean any host.
  bool is_loopback() const;
  bool operator==(const endpoint&) const = default;
};

enum class tls_role { host, worker };

/// PEM files. The authority must have signed the peer's certificate, and for the peer's role alone.
/// A worker's must also bear the name by which it is called.
struct tls_files {
  std::filesystem::path certificate;
  std::filesystem::path key;  ///< Without a passphrase.
  std::filesystem::path authority;

  /// Throws `input_error`, naming the file, unless TLS can use them in this role.
  void require_usable(tls_role role) const;
};

}  // namespace ganglion
