#include <ganglion/endpoint.hpp>

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <charconv>
#include <cstring>

#include <ganglion/error.hpp>
#include <ganglion/wording.hpp>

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
  return fmt::format("{}:{}", host.find(':') != std::string::npos ? "[" + host + "]" : host, port);
}

bool endpoint::is_loopback() const {
  in_addr v4{};
  in6_addr v6{};
  return host == "localhost" ||
         (inet_pton(AF_INET, host.c_str(), &v4) == 1 &&
          ntohl(v4.s_addr) >> 24U == IN_LOOPBACKNET) ||
         (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IN6_IS_ADDR_LOOPBACK(&v6));
}

// CAF loads them for each connection, in a thread where a failure would end the process.
void tls_files::require_usable() const {
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_method()),
                                                             SSL_CTX_free);
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  const auto require = [](int status, const std::filesystem::path& file, std::string_view wanted) {
    const unsigned long cause = ERR_get_error();
    ERR_clear_error();
    if (status != 1) {
      const char* reason = ERR_SYSTEM_ERROR(cause) ? std::strerror(ERR_GET_REASON(cause))
                                                   : ERR_reason_error_string(cause);
      throw input_error(fmt::format("'{}' must hold {}, in PEM: {}", file.string(), wanted,
                                    reason != nullptr ? reason : "it does not"));
    }
  };
  constexpr auto its_key = "the certificate's private key, without a passphrase";
  require(SSL_CTX_use_certificate_chain_file(context.get(), certificate.c_str()), certificate,
          "a certificate");
  require(SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM), key, its_key);
  require(SSL_CTX_check_private_key(context.get()), key, its_key);
  require(SSL_CTX_load_verify_locations(context.get(), authority.c_str(), nullptr), authority,
          "the authority's certificate");
}

}  // namespace ganglion
