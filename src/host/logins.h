// What passes between allot-login, which works for the PAM module, and the supervisor of a run. The agent has
// no part in it, so a user gets in while that is down.
//
// allot-login connects to the run's login socket, sends one LoginRequest, and gets one LoginAnswer. The
// session that it speaks of is its own parent, which is sshd's process for one connection.
#pragma once

#include <string>
#include <vector>

#include "base/time.h"

namespace allot::host {

struct LoginRequest {
  enum class Kind : std::uint8_t {
    ask,    // changes nothing
    join,   // the session becomes part of the run, if that is running
    leave,  // it is about to end, and what it has used is read a last time
  };

  Kind kind = Kind::ask;

  static void fields(auto& s, auto& f) { f(1, s.kind); }
};

enum class Standing : std::uint8_t {
  ending,
  suspended,
  starting,
  running
};  // the later, the nearer to a login

// After a join it comes with the run's mount namespace, if `has_mounts`.
struct LoginAnswer {
  Standing standing = Standing::ending;
  Instant start;
  std::string failure;                 // of a join
  std::vector<std::string> variables;  // for a session that has joined
  bool has_mounts = false;
  std::vector<std::string> nodes;  // all of the job's

  static void fields(auto& s, auto& f) {
    f(1, s.standing)(2, s.start)(3, s.failure)(4, s.variables)(5, s.has_mounts)(6, s.nodes);
  }
};

}  // namespace allot::host
