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
  std::string text() const;
  /// Only "localhost" and numeric addresses count. Another name could come to mean any host.
  bool is_loopback() const;
  bool operator==(const endpoint&) const = default;
};

/// PEM files. Each side accepts any peer whose certificate the authority has signed.
struct tls_files {
  std::filesystem::path certificate;
  std::filesystem::path key;  ///< Without a passphrase.
  std::filesystem::path authority;

  /// Throws `input_error`, naming the file, unless TLS can use them.
  void require_usable() const;
};

}  // namespace ganglion
