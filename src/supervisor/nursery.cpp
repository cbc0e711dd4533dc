#include "supervisor/nursery.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstring>

#include "base/os/packets.h"
#include "host/io/channel.h"
#include "supervisor/spares.h"

namespace allot::supervisor {
namespace {

struct Packet {
  std::string text;
  std::vector<Fd> passed;
};

// Never waits. The text is empty if the peer has left.
std::optional<Packet> receive(const Fd& socket) {
  Packet packet;
  std::array<char, NAME_MAX> text{};
  const ssize_t size = host::receive_passed(socket.get(), text, packet.passed);
  if (size < 0 && errno == EAGAIN) return std::nullopt;
  packet.text.assign(text.data(), std::max<ssize_t>(size, 0));
  return packet;
}

// Both are empty if they cannot be had.
std::pair<Fd, Fd> packet_sockets() {
  auto ends = packet_socket_pair();
  return ends ? std::move(*ends) : std::pair<Fd, Fd>{};
}

void take_in(const Fd& bench, Spares& spares) {
  for (auto offer = receive(bench); offer && !offer->text.empty(); offer = receive(bench)) {
    if (offer->passed.size() == 1) spares.add(std::move(offer->text), std::move(offer->passed.front()));
  }
}

void drop_pending(int signal) {
  sigset_t blocked;
  ::sigemptyset(&blocked);
  ::sigaddset(&blocked, signal);
  const timespec at_once{};
  ::sigtimedwait(&blocked, nullptr, &at_once);
}

}  // namespace

struct Nursery::Request : Packet {
  [[nodiscard]] bool whole() const { return passed.size() == 2; }
  [[nodiscard]] std::string folder_name() const { return text.substr(0, text.find('\0')); }
  [[nodiscard]] std::string owner() const {
    return text.substr(std::min(folder_name().size() + 1, text.size()));
  }
};

Nursery::Nursery(char* argument)
    : spool_(argument, std::string_view{argument}.rfind('/') + 1),
      name_room_(argument + spool_.size(), std::strlen(argument) - spool_.size()) {}

std::optional<Inheritance> Nursery::serve(Fd agent) {
  show_name("");
  std::signal(SIGCHLD, SIG_IGN);  // the agent learns of a run's end through its socket
  Fd offers;
  std::tie(offers, bench_) = packet_sockets();
  for (Spares spares;; spares.dismiss_stale()) {
    std::array<pollfd, 2> wanted{{{agent.get(), POLLIN, 0}, {offers.get(), POLLIN, 0}}};
    ::poll(wanted.data(), wanted.size(), spares.timeout_ms());
    if (wanted[1].revents != 0) take_in(offers, spares);
    auto packet = receive(agent);
    if (!packet) continue;
    Request request{std::move(*packet)};
    if (request.text.empty()) return std::nullopt;

    int error = request.whole() ? 0 : EMFILE;  // the one reason for descriptors not to arrive
    if (request.whole() && !spares.hand_over(request.owner(), request.text,
                                             std::array{request.passed[0].get(), request.passed[1].get()})) {
      const pid_t child = ::fork();
      if (child == 0) return ::setsid(), take_on(std::move(request));
      if (child < 0) error = errno;
    }
    request.passed.clear();
    ::send(agent.get(), &error, sizeof error, MSG_NOSIGNAL);
  }
}

std::optional<Inheritance> Nursery::await_next_run() {
  show_name("spare");
  auto [line, theirs] = packet_sockets();
  if (!line || owner_.empty() ||
      host::send_passing(bench_.get(), owner_, std::array{theirs.get()}, MSG_DONTWAIT) <= 0)
    return std::nullopt;
  theirs.reset();
  std::optional<Packet> packet;
  for (pollfd readable{line.get(), POLLIN, 0}; !packet; packet = receive(line)) ::poll(&readable, 1, -1);
  drop_pending(SIGTERM);  // it was not meant for this run
  Request request{std::move(*packet)};
  return request.whole() ? std::optional{take_on(std::move(request))} : std::nullopt;
}

Inheritance Nursery::take_on(Request request) {
  owner_ = request.owner();
  show_name(request.folder_name());
  return {host::RunFolder{spool_ + request.folder_name()}, std::move(request.passed[0]),
          std::move(request.passed[1])};
}

// So that `ps` tells which run a supervisor has.
void Nursery::show_name(std::string_view name) {
  std::fill(name_room_.begin(), name_room_.end(), '\0');
  name.copy(name_room_.data(), name_room_.size());
}

}  // namespace allot::supervisor
