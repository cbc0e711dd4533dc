// Unix sockets that keep the bounds of each message.
#pragma once

#include "base/os/fd.h"

namespace allot {

// Two that are connected, close-on-exec.
[[nodiscard]] Result<std::pair<Fd, Fd>> packet_socket_pair();

}  // namespace allot
