#include "supervisor/helpers/helper_link.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace allot::supervisor {

HelperLink::HelperLink(host::EventLoop& loop, host::Channel& command, Fd socket, host::Callback on_readable)
    : command_(command),
      socket_(std::move(socket)),
      watch_(loop, socket_.get(), EPOLLIN, [this, on_readable = std::move(on_readable)] {
        write_some();
        if (listening_) on_readable();
      }) {}

bool HelperLink::feed(std::string_view bytes) {
  if (unwritten_.size() + bytes.size() > session::kHelperWindowBytes) return false;
  unwritten_ += bytes;
  write_some();
  return true;
}

std::optional<std::string> HelperLink::read() {
  std::array<char, 65536> chunk;
  const ssize_t count = ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count > 0) return std::string{chunk.data(), chunk.data() + count};
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::string{};
  closed_ = true;
  await_events();
  return std::nullopt;
}

void HelperLink::listen(bool listening) {
  listening_ = listening;
  await_events();
}

// What a helper that has gone can no longer take is never acknowledged.
void HelperLink::write_some() {
  if (unwritten_.empty()) return;
  const ssize_t count =
      ::send(socket_.get(), unwritten_.data(), unwritten_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count < 0 && errno != EAGAIN && errno != EINTR) unwritten_.clear();
  if (count > 0) {
    unwritten_.erase(0, static_cast<std::size_t>(count));
    command_.send(session::FromSupervisor{session::HelperTook{static_cast<std::uint64_t>(count)}});
  }
  await_events();
}

void HelperLink::await_events() {
  watch_.await((listening_ && !closed_ ? std::uint32_t{EPOLLIN} : 0) |
               (unwritten_.empty() ? 0 : std::uint32_t{EPOLLOUT}));
}

Result<SocketPair> make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  return SocketPair{Fd{ends[0]}, Fd{ends[1]}};
}

}  // namespace allot::supervisor
