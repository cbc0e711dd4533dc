// The supervisor's ends of the tethers of commands on other hosts.
#pragma once

#include <map>

#include "host/io/tether.h"

namespace allot::supervisor {

class Tethers {
 public:
  explicit Tethers(host::EventLoop& loop) : loop_(loop), patience_timer_(loop) {}

  // If the tether is new, gives the connection that it carries.
  [[nodiscard]] Fd take_leg(std::uint64_t id, Fd leg);

  // To be called after anything has happened. A tether waits for a new leg as long as the run lasts, and then
  // a little longer.
  void settle(bool run_is_over);
  [[nodiscard]] bool empty() const { return tethers_.empty(); }

 private:
  host::EventLoop& loop_;
  std::map<std::uint64_t, host::Tether> tethers_;
  host::Timer patience_timer_;
  bool counting_down_ = false;
};

}  // namespace allot::supervisor
