#include "base/os/packets.h"

#include <sys/socket.h>

#include <array>

namespace allot {

Result<std::pair<Fd, Fd>> packet_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return fail_errno("socketpair");
  return std::pair{Fd{ends[0]}, Fd{ends[1]}};
}

}  // namespace allot
