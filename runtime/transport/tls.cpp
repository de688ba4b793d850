#include "transport/tls.hpp"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <cstring>

#include <ganglion/error.hpp>

namespace ganglion {
namespace {

/// OpenSSL alone would take a certificate that names no role, or both, in either. Then the key of
/// any worker could drive all the others.
bool is_for(X509* certificate, tls_role role) {
  const std::uint32_t usage = X509_get_extended_key_usage(certificate);
  return (usage & (XKU_SSL_CLIENT | XKU_SSL_SERVER)) ==
         (role == tls_role::host ? XKU_SSL_CLIENT : XKU_SSL_SERVER);
}

template <tls_role Peer>
int verify(int is_signed, X509_STORE_CTX* chain) {
  if (is_signed != 0 && X509_STORE_CTX_get_error_depth(chain) == 0 &&
      !is_for(X509_STORE_CTX_get_current_cert(chain), Peer)) {
    X509_STORE_CTX_set_error(chain, X509_V_ERR_INVALID_PURPOSE);
    return 0;
  }
  return is_signed;
}

void require(int status, const std::filesystem::path& file, std::string_view wanted) {
  const unsigned long cause = ERR_get_error();
  ERR_clear_error();
  if (status != 1) {
    const char* reason = ERR_SYSTEM_ERROR(cause) ? std::strerror(ERR_GET_REASON(cause))
                                                 : ERR_reason_error_string(cause);
    throw input_error(fmt::format("'{}' must hold {}, in PEM: {}", file.string(), wanted,
                                  reason != nullptr ? reason : "it does not"));
  }
}

}  // namespace

tls_context make_tls_context(const tls_files& files, tls_role own) {
  tls_context context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX* const raw = context.get();
  SSL_CTX_set_min_proto_version(raw, TLS1_3_VERSION);
  SSL_CTX_set_num_tickets(raw, 0);
  SSL_CTX_set_default_passwd_cb(raw, [](char*, int, int, void*) { return 0; });
  constexpr auto its_key = "the certificate's private key, without a passphrase";
  require(SSL_CTX_use_certificate_chain_file(raw, files.certificate.c_str()), files.certificate,
          "a certificate");
  require(SSL_CTX_use_PrivateKey_file(raw, files.key.c_str(), SSL_FILETYPE_PEM), files.key,
          its_key);
  require(SSL_CTX_check_private_key(raw), files.key, its_key);
  require(SSL_CTX_load_verify_locations(raw, files.authority.c_str(), nullptr), files.authority,
          "the authority's certificate");
  const bool is_host = own == tls_role::host;
  if (!is_for(SSL_CTX_get0_certificate(raw), own)) {
    throw input_error(fmt::format(
        "'{}' is not the certificate of a {} alone; make one with extendedKeyUsage={}, as "
        "docs/processes.md shows",
        files.certificate.string(), is_host ? "host" : "worker",
        is_host ? "clientAuth" : "serverAuth"));
  }
  SSL_CTX_set_verify(raw, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT,
                     is_host ? verify<tls_role::worker> : verify<tls_role::host>);
  return context;
}

void tls_files::require_usable(tls_role role) const {
  make_tls_context(*this, role);
}

void expect_name(SSL* session, const std::string& host) {
  if (SSL_set1_host(session, host.c_str()) != 1) {  // It takes a numeric address too.
    throw run_error("TLS cannot check this name");
  }
}

std::string certificate_fault(const SSL* session) {
  const long result = SSL_get_verify_result(session);
  return result == X509_V_OK
             ? ""
             : fmt::format("certificate verify failed: {}", X509_verify_cert_error_string(result));
}

}  // namespace ganglion
