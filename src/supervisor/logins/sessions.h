// The ssh sessions that have joined a run on this node. They belong to none of its steps, and their processes
// descend from sshd and not from us. Nothing here costs anything before the first has joined.
//
// A session's leader is sshd's own process, which is root's. It is spared while that is possible, so that it
// can close the session in PAM and in utmp.
#pragma once

#include "host/spool.h"
#include "supervisor/logins/forest_usage.h"
#include "supervisor/track/tracker.h"

namespace allot::supervisor {

class Sessions {
 public:
  explicit Sessions(const host::Assignment& assignment) : assignment_(assignment) {}

  // Puts the leader within the run's limits. Gives the variables that its processes must have to be found.
  [[nodiscard]] Result<std::vector<std::string>> take_in(pid_t leader, Tracker& tracker,
                                                         const host::RunFolder& folder);

  // Takes a reading, and gives the memory in use.
  std::uint64_t measure();
  [[nodiscard]] const Usage& usage() const { return usage_.total(); }

  // While they are suspended, each reading stops them again.
  void suspend(bool suspended);
  // SIGHUP, and soon SIGKILL. Call it until it says that the rest can be left to Tracker::clear().
  [[nodiscard]] bool end();

 private:
  // With the leaders, and their children even if those have ended.
  [[nodiscard]] std::set<pid_t> processes();
  void signal(int signal);

  const host::Assignment& assignment_;
  std::optional<host::CgroupPlace> place_;  // once one has joined
  std::string mark_;
  std::map<pid_t, Fd> leaders_;  // with its folder in /proc, which a process that reuses the id does not have
  ForestUsage usage_;
  bool suspended_ = false;
  std::optional<host::Clock::time_point> hung_up_;
};

}  // namespace allot::supervisor
