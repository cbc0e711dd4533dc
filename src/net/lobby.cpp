#include "net/lobby.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/os/exhaustion.h"
#include "base/text/strings.h"
#include "net/refusals.h"

namespace allot::net {
namespace {

constexpr std::size_t kMostStrangers = 1024;
// Each takes two descriptors.
constexpr std::size_t kDescriptorsPerStranger = 8;
// Many hosts that each make a connection or two are agents that come back after the controller's restart.
// They get the time for their handshakes, and the rest wait in the kernel.
constexpr std::size_t kUsualPerHost = 2;
constexpr Seconds kHandshake{2};
constexpr Millis kPause{100};

// gRPC spells an IPv6 peer "[fd00::7]:40112" or "%5Bfd00::7%5D:40112", with its zone after another '%'.
bool is_spelling_of(const Address& peer, std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == text.npos || parse_u32(text.substr(colon + 1)) != peer.port) return false;
  std::string_view host = text.substr(0, colon);
  host.remove_prefix(host.starts_with("%5B") ? 3 : host.starts_with('[') ? 1 : 0);
  return host.substr(0, host.find_first_of("%]")) == cut(peer.host, '%').first;
}

}  // namespace

Lobby::Lobby(host::EventLoop& loop, std::vector<Fd> listeners, std::function<void(Fd)> hand_over)
    : loop_(loop),
      hand_over_(std::move(hand_over)),
      most_strangers_(std::min(kMostStrangers, ::sysconf(_SC_OPEN_MAX) / kDescriptorsPerStranger)),
      leaving_(::epoll_create1(EPOLL_CLOEXEC)),
      pause_timer_(loop) {
  if (!leaving_) throw_errno();
  for (Fd& listener : listeners) {
    const int number = listener.get();
    Entrance& entrance = entrances_.emplace_back();
    entrance.socket = std::move(listener);
    entrance.watch.emplace(loop, number, EPOLLIN, [this, number] { accept(number); });
  }
}

void Lobby::recognise(std::string_view peer) {
  const auto is_that = [&](const Stranger& each) { return is_spelling_of(each.peer, peer); };
  if (const auto found = std::ranges::find_if(strangers_, is_that); found != strangers_.end()) forget(found);
}

void Lobby::accept(int listener) {
  if (is_grpc_behind() || !make_room()) return pause();
  Fd connection{::accept4(listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
  if (!connection && (errno == EAGAIN || errno == ECONNABORTED)) return;
  Fd copy{connection ? ::fcntl(connection.get(), F_DUPFD_CLOEXEC, 0) : -1};
  if (!copy) {
    log_refusal(fail_errno("cannot accept a connection").value().message);
    return pause();
  }
  const auto stranger = strangers_.emplace(strangers_.end());
  stranger->peer = peer_address(copy.get());
  stranger->socket = std::move(copy);
  stranger->hang_up.emplace(loop_, stranger->socket.get(), EPOLLRDHUP,
                            [this, stranger] { see_out(stranger); });
  ++counts_[stranger->peer.host];
  hand_over_(std::move(connection));
}

bool Lobby::make_room() {
  if (strangers_.size() < most_strangers_) return true;
  const auto& [busiest, count] =
      *std::ranges::max_element(counts_, {}, [](const auto& each) { return each.second; });
  const bool is_crowding = count > kUsualPerHost;
  const auto oldest = std::ranges::find_if(strangers_, [&, &host = busiest](const Stranger& each) {
    return !is_crowding || each.peer.host == host;
  });
  if (!is_crowding && host::Clock::now() - oldest->arrived < kHandshake) return false;
  log_refusal("closed a connection from " + oldest->peer.host + ": too many have shown no certificate");
  see_out(oldest);
  return true;
}

// It closes them on threads of its own, which a flood can outrun.
bool Lobby::is_grpc_behind() const {
  std::vector<epoll_event> open(most_strangers_ / 2 + 1);
  const int most = static_cast<int>(open.size());
  return ::epoll_wait(leaving_.get(), open.data(), most, 0) == most;
}

void Lobby::see_out(Place stranger) {
  ::shutdown(stranger->socket.get(), SHUT_RDWR);
  epoll_event over{.events = EPOLLRDHUP};
  ::epoll_ctl(leaving_.get(), EPOLL_CTL_ADD, stranger->socket.get(), &over);
  forget(stranger);
}

void Lobby::pause() {
  for (Entrance& each : entrances_) each.watch->await(0);
  pause_timer_.set(kPause, [this] {
    for (Entrance& each : entrances_) each.watch->await(EPOLLIN);
  });
}

void Lobby::forget(Place stranger) {
  if (--counts_.at(stranger->peer.host) == 0) counts_.erase(stranger->peer.host);
  strangers_.erase(stranger);
}

}  // namespace allot::net
