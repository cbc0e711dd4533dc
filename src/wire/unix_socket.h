// Unix stream sockets by path. A path may be longer than sockaddr_un allows. Descriptors are close-on-exec.
#pragma once

#include <string>

#include "base/os/fd.h"
#include "model/job/request.h"

namespace allot::wire {

// A blocking socket. ENOENT and ECONNREFUSED in the error mean that nobody listens there.
[[nodiscard]] Result<Fd> connect_unix(const std::string& path);

// Replaces a socket that is already at `path`, so the caller must know that its owner is gone.
[[nodiscard]] Result<Fd> listen_unix(const std::string& path, unsigned permissions);

// Who the process at the other end was when it connected or began to listen.
[[nodiscard]] Result<Identity> peer_identity(int socket);

}  // namespace allot::wire
