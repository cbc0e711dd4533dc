// Keeps one user from taking all of the daemon's descriptors or memory.
#pragma once

#include <unistd.h>

#include <map>

#include "base/ids.h"
#include "model/limits.h"

namespace allot::daemon {

// Each waiting srun holds a connection. Half of the descriptors are kept for other users and for the agent.
[[nodiscard]] inline std::size_t connections_per_user() {
  return std::min(limits::kConnectionsPerUser, static_cast<std::size_t>(::sysconf(_SC_OPEN_MAX)) / 2);
}

// An amount that each user may hold. For one thread.
class Quota {
 public:
  explicit Quota(std::size_t each) : each_(each) {}

  [[nodiscard]] std::size_t each() const { return each_; }
  [[nodiscard]] std::size_t held_by(UserId user) { return held_[user]; }

  // Takes nothing if that would be too much.
  [[nodiscard]] bool take(UserId user, std::size_t amount) {
    std::size_t& held = held_[user];
    if (amount > each_ - held) return false;
    held += amount;
    return true;
  }

  void give_back(UserId user, std::size_t amount) { held_[user] -= amount; }

 private:
  std::size_t each_;
  std::map<UserId, std::size_t> held_;
};

}  // namespace allot::daemon
