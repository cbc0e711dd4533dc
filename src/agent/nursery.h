// The agent's end of the process that supervisors are forked from. host/supervision.h has the protocol.
#pragma once

#include <sys/types.h>

#include <string>

#include "host/spool.h"

namespace allot::agent {

// For one thread. The process ends with this object, or with the daemon; its supervisors go on.
class Nursery {
 public:
  // `log` becomes the standard error of the nursery and of every supervisor. They all run in `cgroup`, or in
  // the daemon's if that is empty.
  Nursery(std::string program, std::string spool, Fd log, std::string cgroup)
      : program_(std::move(program)),
        spool_(std::move(spool)),
        log_(std::move(log)),
        cgroup_(std::move(cgroup)) {}
  Nursery(Nursery&&) noexcept = default;
  ~Nursery() { stop(); }

  // Starts the process, in place of any earlier one.
  [[nodiscard]] Result<> start();
  [[nodiscard]] pid_t pid() const { return pid_; }

  // Has a supervisor take the run, starting the process again if it has died. After a failure there is
  // no such supervisor. After a success there may be none either, but then nobody holds `listener`.
  [[nodiscard]] Result<> fork_supervisor(const host::RunKey& key, UserId owner, int assignment, int listener);

 private:
  void stop();

  std::string program_;
  std::string spool_;
  Fd log_;
  std::string cgroup_;
  Fd socket_;
  pid_t pid_ = 0;  // while there is a socket
};

}  // namespace allot::agent
