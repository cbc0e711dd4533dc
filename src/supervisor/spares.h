// The supervisors that wait for another run, as the nursery knows them. Each is at the other end of a packet
// socket, its line, and leaves when that is closed.
#pragma once

#include <deque>
#include <span>

#include "host/io/event_loop.h"

namespace allot::supervisor {

class Spares {
 public:
  void add(std::string owner, Fd line);
  // False if the user has no spare that is still there.
  [[nodiscard]] bool hand_over(std::string_view owner, std::string_view request, std::span<const int> passed);

  void dismiss_stale();
  // For poll(): how long until one is stale, or -1.
  [[nodiscard]] int timeout_ms() const;

 private:
  struct Spare {
    std::string owner;
    Fd line;
    host::Clock::time_point stale_at;
  };
  std::deque<Spare> waiting_;  // the oldest first
};

}  // namespace allot::supervisor
