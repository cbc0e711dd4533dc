// Shows each user their notice once on each of their terminals, also on those that they open later.
#pragma once

#include <map>
#include <set>

#include "warden/guard/watch/sightings.h"

namespace allot::warden::guard {

// Only if it is a pseudo-terminal or a virtual console, and the user owns it. Never waits: false if nothing
// was written, as when its output is stopped or its buffer full.
bool write_to_terminal(dev_t terminal, UserId user, std::string_view lines);

class Herald {
 public:
  // On the controlling terminals of those processes.
  void tell(UserId user, const Sightings& processes, const std::string& notice);
  // Whether any terminal has shown a notice since forget().
  [[nodiscard]] bool has_reached(UserId user) const { return reached_.contains(user); }
  // The user's next notice is news, even if it is the same.
  void forget(UserId user) {
    told_.erase(user);
    reached_.erase(user);
  }

 private:
  struct Told {
    std::string notice;
    std::set<std::pair<dev_t, pid_t>> sessions;  // a terminal's number is soon used again
  };

  std::map<UserId, Told> told_;
  std::set<UserId> reached_;
};

}  // namespace allot::warden::guard
