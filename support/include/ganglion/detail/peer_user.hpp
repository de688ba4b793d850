#pragma once

namespace ganglion {

/// Whether the other end of a TCP connection on loopback belongs to this process's user. The
/// kernel is asked, so the peer needs no password. False also if the peer has closed its end.
bool is_own_user(int connected_socket);

}  // namespace ganglion
