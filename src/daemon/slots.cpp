#include "daemon/slots.h"

namespace allot::daemon {

void Slots::Line::call_first(bool has_slot) {
  const Waiter first = std::move(waiters.front());
  waiters.pop_front();
  first(has_slot);
}

bool Slots::take(UserId user) {
  Line& line = lines_[user];
  if (line.taken == kPerUser) return false;
  ++line.taken;
  return true;
}

void Slots::give_back(UserId user) {
  Line& line = lines_[user];
  if (line.waiters.empty()) {
    --line.taken;
  } else {
    line.call_first(true);
  }
}

Slots::Place Slots::wait(UserId user, Waiter waiter) {
  auto& waiters = lines_[user].waiters;
  return waiters.insert(waiters.end(), std::move(waiter));
}

void Slots::withdraw(UserId user, Place place) { lines_[user].waiters.erase(place); }

void Slots::note_stalled(UserId user, bool stalled) {
  Line& line = lines_[user];
  line.stalled = stalled ? line.stalled + 1 : line.stalled - 1;
  line.was_stuck = false;
}

bool Slots::dismiss_stuck() {
  bool any_waits = false;
  for (auto& [user, line] : lines_) {
    while (line.was_stuck && !line.waiters.empty()) line.call_first(false);
    line.was_stuck = line.stalled == kPerUser;
    any_waits = any_waits || !line.waiters.empty();
  }
  return any_waits;
}

}  // namespace allot::daemon
