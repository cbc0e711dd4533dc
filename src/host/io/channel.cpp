#include "host/io/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/check.h"

namespace allot::host {
namespace {

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(kMaxPassed * sizeof(int))> bytes{};
};

}  // namespace

ssize_t send_passing(int socket, std::string_view bytes, std::span<const int> passed, int flags) {
  ALLOT_CHECK(passed.size() <= kMaxPassed);
  iovec data{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{.msg_iov = &data, .msg_iovlen = 1};
  Control control;
  if (!passed.empty()) {
    message.msg_control = control.bytes.data();
    message.msg_controllen = CMSG_SPACE(passed.size_bytes());
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    header->cmsg_len = CMSG_LEN(passed.size_bytes());
    std::memcpy(CMSG_DATA(header), passed.data(), passed.size_bytes());
  }
  return ::sendmsg(socket, &message, flags | MSG_NOSIGNAL);
}

ssize_t receive_passed(int socket, std::span<char> buffer, std::vector<Fd>& passed) {
  iovec data{buffer.data(), buffer.size()};
  Control control;
  msghdr message{.msg_iov = &data,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = control.bytes.size()};
  const ssize_t count = ::recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  const cmsghdr* header = count < 0 ? nullptr : CMSG_FIRSTHDR(&message);
  if (header == nullptr || header->cmsg_type != SCM_RIGHTS) return count;
  for (std::size_t at = 0; CMSG_LEN(at + sizeof(int)) <= header->cmsg_len; at += sizeof(int)) {
    int fd = -1;
    std::memcpy(&fd, CMSG_DATA(header) + at, sizeof fd);
    passed.emplace_back(fd);
  }
  return count;
}

Channel::Channel(EventLoop& loop, Fd socket, Callback on_change, Intake intake)
    : socket_(std::move(socket)),
      watch_(loop, socket_.get(), EPOLLIN,
             [this, on_change = std::move(on_change)] {
               flush();
               read_some();
               on_change();
             }),
      intake_(intake) {}

void Channel::send_frames(std::string frames, Fd passed) {
  if (closed_ || frames.empty()) return;
  unsent_bytes_ += frames.size();
  unsent_.push_back({std::move(frames), std::move(passed)});
  if (unsent_.size() == 1) flush();
}

Fd Channel::take_passed() {
  if (passed_.empty()) return {};
  Fd first = std::move(passed_.front());
  passed_.erase(passed_.begin());
  return first;
}

void Channel::close() {
  closed_ = true;
  watch_.await(0);
  socket_.reset();
  unsent_.clear();
  unsent_bytes_ = 0;
}

// An assignment would keep the old buffer.
void Channel::empty_reader() {
  std::ignore = std::exchange(reader_, wire::FrameReader{intake_.frame_bytes});
  held_bytes_ = 0;
}

void Channel::read_some() {
  std::array<char, 65536> chunk;
  const ssize_t count = intake_.descriptors ? receive_passed(socket_.get(), chunk, passed_)
                                            : ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count > 0) {
    reader_.feed({chunk.data(), static_cast<std::size_t>(count)});
    held_bytes_ = std::max(held_bytes_, reader_.buffered_bytes());
  } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
    close();
  }
}

void Channel::flush() {
  while (!unsent_.empty()) {
    Parcel& parcel = unsent_.front();
    const std::string_view rest = std::string_view{parcel.bytes}.substr(parcel.sent);
    const int passed = parcel.passed.get();
    const ssize_t count = send_passing(socket_.get(), rest, {&passed, passed < 0 ? 0U : 1U}, MSG_DONTWAIT);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    // If the peer has left, the channel closes only once its last words have been read.
    if (count < 0) ::shutdown(socket_.get(), SHUT_RDWR);
    const std::size_t done = count < 0 ? rest.size() : static_cast<std::size_t>(count);
    parcel.passed.reset();
    parcel.sent += done;
    unsent_bytes_ -= done;
    if (parcel.sent == parcel.bytes.size()) unsent_.pop_front();
  }
  watch_.await(unsent_.empty() ? EPOLLIN : EPOLLIN | EPOLLOUT);
}

}  // namespace allot::host
