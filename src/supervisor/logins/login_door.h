// The supervisor's end of host/logins.h.
#pragma once

#include <list>

#include "host/io/channel.h"
#include "supervisor/run.h"

namespace allot::supervisor {

class LoginDoor {
 public:
  // Only the supervisor's own user, who is root, can connect. A failure to listen is logged.
  LoginDoor(host::EventLoop& loop, const host::RunFolder& folder, RunningJob& run);

 private:
  struct Caller {
    pid_t pid = 0;
    std::optional<host::Channel> channel;
  };

  void accept();
  void hear(std::list<Caller>::iterator caller);
  void join(Caller& caller, host::LoginAnswer answer);

  host::EventLoop& loop_;
  const host::RunFolder& folder_;
  RunningJob& run_;
  Fd listener_;
  std::optional<host::Watch> watch_;
  std::list<Caller> callers_;
};

}  // namespace allot::supervisor
