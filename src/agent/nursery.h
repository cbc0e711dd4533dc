// The agent's end of the process that supervisors are forked from. host/supervision.h has the protocol.
#pragma once

#include <sys/types.h>

#include <string>

#include "host/spool.h"

namespace allot::agent {

// For one thread. The process ends with this object, or with the daemon; its supervisors go on.
class Nursery {
 public:
  // `log` becomes the standard error of the nursery and of every supervisor.
  Nursery(std::string program, std::string spool, Fd log)
      : program_(std::move(program)), spool_(std::move(spool)), log_(std::move(log)) {}
  Nursery(Nursery&&) noexcept = default;
  ~Nursery() { stop(); }

  // Starts the process, in place of any earlier one.
  [[nodiscard]] Result<> start();

  // Has a supervisor forked for the run, starting the process again if it has died. After a failure there is
  // no such supervisor. After a success there may be none either, but then nobody holds `listener`.
  [[nodiscard]] Result<> fork_supervisor(const host::RunKey& key, int assignment, int listener);

 private:
  void stop();

  std::string program_;
  std::string spool_;
  Fd log_;
  Fd socket_;
  pid_t pid_ = 0;  // while there is a socket
};

}  // namespace allot::agent
