#pragma once

#include <openssl/types.h>

#include <memory>

#include <ganglion/endpoint.hpp>

namespace ganglion {

using tls_context = std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)>;

/// Reads the files, once and for all. Its sessions take only peers of the other role. Throws
/// `input_error`, naming the file at fault.
tls_context make_tls_context(const tls_files& files, tls_role own);

/// Has a session take only a certificate that bears this name or address.
void expect_name(SSL* session, const std::string& host);

/// Why a session has refused its peer's certificate. Empty if it has not.
std::string certificate_fault(const SSL* session);

}  // namespace ganglion
