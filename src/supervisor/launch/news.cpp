#include "supervisor/launch/news.h"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "host/io/channel.h"

namespace allot::supervisor {
namespace {

constexpr std::size_t kTextBytes = 8192;
constexpr long kReservedDescriptors = 32;

// Both ends are the same program, so the header travels as it lies in memory. The text follows it.
struct Header {
  News::Kind kind;
  std::array<bool, 3> has_stream;
  std::uint32_t task;
  pid_t pid;
};

}  // namespace

void send_news(int socket, const News& news) {
  Header header{news.kind, {}, news.task, news.pid};
  std::vector<int> passed;
  for (std::size_t stream = 0; stream < news.streams.size(); ++stream) {
    header.has_stream[stream] = static_cast<bool>(news.streams[stream]);
    if (news.streams[stream]) passed.push_back(news.streams[stream].get());
  }
  std::string packet(reinterpret_cast<const char*>(&header), sizeof header);
  packet += news.text.substr(0, kTextBytes);
  while (host::send_passing(socket, packet, passed, 0) < 0) {
    // The user may have too many descriptors in flight until the supervisor has taken some.
    if (errno == ETOOMANYREFS) ::usleep(1000);
    if (errno != ETOOMANYREFS && errno != EINTR) ::_exit(1);
  }
}

std::optional<News> receive_news(int socket) {
  std::array<char, sizeof(Header) + kTextBytes> packet;
  std::vector<Fd> passed;
  const ssize_t count = host::receive_passed(socket, packet, passed);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return std::nullopt;
  if (count < static_cast<ssize_t>(sizeof(Header))) return News{News::Kind::over};

  Header header{};
  std::memcpy(&header, packet.data(), sizeof header);
  News news{header.kind, header.task, header.pid, {}, {packet.data() + sizeof header, packet.data() + count}};
  auto next = passed.begin();
  for (std::size_t stream = 0; stream < news.streams.size(); ++stream) {
    if (!header.has_stream[stream]) continue;
    if (next == passed.end() || !can_spare(*next)) {
      return News{
          .kind = News::Kind::failed,
          .text = "too many tasks for the node's limit on open files; raise the daemon's `ulimit -Hn`"};
    }
    news.streams[stream] = std::move(*next++);
  }
  return news;
}

// The kernel gives out the lowest free number.
bool can_spare(const Fd& fd) { return fd && fd.get() < ::sysconf(_SC_OPEN_MAX) - kReservedDescriptors; }

}  // namespace allot::supervisor
