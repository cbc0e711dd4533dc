// What processes that are not our descendants use, from readings alone. Nobody tells us of their ends.
#pragma once

#include <sys/types.h>

#include <map>

#include "model/job/usage.h"

namespace allot::supervisor {

class ForestUsage {
 public:
  struct Reading {
    pid_t parent = 0;
    Usage usage;  // with that of the children which it has waited for
  };

  // Of all the processes. One that has vanished is taken to be in its nearest ancestor's figures; if it has
  // none among them, what it used after the last reading is lost.
  void see(std::map<pid_t, Reading> now);

  // It never falls, and has no peak.
  [[nodiscard]] const Usage& total() const { return total_; }

 private:
  [[nodiscard]] bool has_ancestor_in(const std::map<pid_t, Reading>& now, pid_t pid) const;

  std::map<pid_t, Reading> last_;
  Usage gone_;
  Usage total_;
};

}  // namespace allot::supervisor
