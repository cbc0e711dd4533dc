#include "wire/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace allot::wire {

Result<> Connection::send_bytes(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::send(fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return fail_errno("send");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Result<> Connection::read_more(std::optional<Millis> patience) {
  pollfd wanted{fd(), POLLIN, 0};
  const int ready = ::poll(&wanted, 1, patience ? static_cast<int>(patience->count()) : -1);
  if (ready == 0) errno = ETIMEDOUT;
  if (ready <= 0) return errno == EINTR ? Result<>{} : fail_errno("receive");

  std::array<char, 65536> chunk;
  const ssize_t count = ::recv(fd(), chunk.data(), chunk.size(), 0);
  if (count == 0) errno = ECONNRESET;
  if (count <= 0) return errno == EINTR ? Result<>{} : fail_errno("receive");
  reader_.feed({chunk.data(), static_cast<std::size_t>(count)});
  return {};
}

}  // namespace allot::wire
