// Accepts TCP connections, and keeps those that have shown no certificate from using up the descriptors.
//
// gRPC's own listener has no such limit.
#pragma once

#include <list>
#include <map>

#include "host/io/event_loop.h"
#include "net/address.h"

namespace allot::net {

// For the thread of its loop.
class Lobby {
 public:
  // `hand_over` gets each connection at once. When there are too many strangers, the oldest connection of the
  // host that has the most is shut down.
  Lobby(host::EventLoop& loop, std::vector<Fd> listeners, std::function<void(Fd)> hand_over);

  // That peer, as gRPC spells it, is no stranger.
  void recognise(std::string_view peer);

 private:
  struct Entrance {
    Fd socket;
    std::optional<host::Watch> watch;
  };
  struct Stranger {
    Address peer;
    Fd socket;  // a copy, which stays this connection whatever becomes of the other
    host::Clock::time_point arrived = host::Clock::now();
    std::optional<host::Watch> hang_up;
  };
  using Place = std::list<Stranger>::iterator;

  void accept(int listener);
  [[nodiscard]] bool make_room();
  [[nodiscard]] bool is_grpc_behind() const;
  void see_out(Place stranger);
  void pause();
  void forget(Place stranger);

  host::EventLoop& loop_;
  std::function<void(Fd)> hand_over_;
  std::size_t most_strangers_;
  std::list<Entrance> entrances_;
  std::list<Stranger> strangers_;              // the oldest first
  std::map<std::string, std::size_t> counts_;  // of those, by host
  // An epoll set of the connections that are over, but which gRPC has yet to close. The kernel takes each out
  // with its last descriptor.
  Fd leaving_;
  host::Timer pause_timer_;
};

}  // namespace allot::net
