#include "base/os/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace allot {
namespace {

// After a failed read or write: waits if that is all it takes, and says whether to try again.
bool worth_retrying(int fd, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{fd, events, 0};
  ::poll(&wanted, 1, -1);
  return true;
}

Result<std::string> read_named(int fd, std::size_t max_bytes, std::string_view name) {
  std::string content;
  std::array<char, 16384> chunk;
  while (content.size() <= max_bytes) {
    const ssize_t count = ::read(fd, chunk.data(), chunk.size());
    if (count == 0) return content;
    if (count > 0) {
      content.append(chunk.data(), static_cast<std::size_t>(count));
    } else if (!worth_retrying(fd, POLLIN)) {
      return fail_errno(name);
    }
  }
  return tl::make_unexpected(Error{
      std::string(name) + ": File too large; the limit is " + std::to_string(max_bytes) + " bytes", EFBIG});
}

}  // namespace

void Fd::reset(int fd) {
  if (fd_ >= 0) ::close(fd_);
  fd_ = fd;
}

Result<std::pair<Fd, Fd>> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  return std::pair{Fd{ends[0]}, Fd{ends[1]}};
}

Result<> write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (!worth_retrying(fd, POLLOUT)) {
      return fail_errno("write");
    }
  }
  return {};
}

Result<std::string> read_all(int fd, std::size_t max_bytes) { return read_named(fd, max_bytes, "read"); }

Result<std::string> read_file(const std::string& path, std::size_t max_bytes) {
  const Fd file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  if (!file) return fail_errno(path);
  return read_named(file.get(), max_bytes, path);
}

}  // namespace allot
