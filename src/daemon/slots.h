// Keeps one user from filling the controller's queues, where all others would wait behind their calls.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "base/ids.h"

namespace allot::daemon {

// Each user has a few slots. A call holds one from when it is passed on until its answer has been taken or
// dropped, and their further calls wait in line. For one thread.
class Slots {
 public:
  // Enough for one user's submissions to share their commits.
  static constexpr std::size_t kPerUser = 32;

  // Called at most once, when it has left the line: with a slot, or by dismiss_stuck() without one.
  using Waiter = std::function<void(bool has_slot)>;
  using Place = std::list<Waiter>::iterator;

  [[nodiscard]] bool take(UserId user);
  // The first in line gets it.
  void give_back(UserId user);

  // Requires: take() has just failed.
  [[nodiscard]] Place wait(UserId user, Waiter waiter);
  void withdraw(UserId user, Place place);

  // The holder of a slot has begun, or ceased, to wait for its caller to read.
  void note_stalled(UserId user, bool stalled);
  // Empties the line of each user whose slots have all been stalled since the previous call. Gives whether
  // anyone still waits.
  bool dismiss_stuck();

 private:
  struct Line {
    std::size_t taken = 0;
    std::size_t stalled = 0;
    bool was_stuck = false;
    std::list<Waiter> waiters;

    void call_first(bool has_slot);
  };

  std::map<UserId, Line> lines_;
};

}  // namespace allot::daemon
