// [login_guard]: keeps heavy work off the login nodes, and remembers who has put it there.
#pragma once

#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace allot {

struct LoginGuard {
  bool report_only = false;

  static void fields(auto& s, auto& f) { f(1, s.report_only); }
};

// One spell of heavy use.
struct Offence {
  UserId user{};
  Instant time;

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.time); }
};

// What the controller keeps for one login node.
struct GuardRecord {
  std::vector<Offence> offences;

  static void fields(auto& s, auto& f) { f(1, s.offences); }
};

// A user who may not use the login nodes until an administrator lifts this.
struct Block {
  UserId user{};
  std::string notice;  // for them to read when they are turned away

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.notice); }
};

// What the guard of one login node is told of the records.
struct GuardBrief {
  std::vector<Block> blocks;

  static void fields(auto& s, auto& f) { f(1, s.blocks); }
};

}  // namespace allot
