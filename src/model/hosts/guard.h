// [login_guard]: keeps heavy work off the login nodes, and remembers who has put it there.
//
// CPU use is in percent of one CPU, as top has it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/time.h"

namespace allot {

struct LoginGuard {
  static constexpr std::uint32_t kMostRepeats = 20;

  bool report_only = false;
  std::uint32_t cpu_percent = 75;  // a user who is over either of these two is a heavy one
  std::uint64_t memory_mib = 8192;
  Seconds warn_after{300};
  Seconds throttle_after{300};  // counted from the warning
  std::uint32_t throttle_percent = 50;
  Seconds release_after{120};
  std::uint32_t block_after = 3;  // throttlings that are remembered; 0 for never
  Seconds remember{30 * 24 * 3600};
  std::vector<std::string> programs;  // names, and paths of files or folders
  Seconds interval{10};

  static void fields(auto& s, auto& f) {
    f(1, s.report_only)(2, s.cpu_percent)(3, s.memory_mib)(4, s.warn_after)(5, s.throttle_after);
    f(6, s.throttle_percent)(7, s.release_after)(8, s.block_after)(9, s.remember)(10, s.programs);
    f(11, s.interval);
  }
};

// One spell of heavy use on one node, from its warning on. It is reported again each time that it changes.
struct Offence {
  static constexpr std::size_t kCommandBytes = 400;

  UserId user{};
  Instant time;              // of the warning; with the user, it names the spell
  std::uint64_t serial = 0;  // of the report; each of a node's is higher than the last
  bool throttled = false;
  bool report_only = false;  // so the user was in fact neither warned nor throttled
  std::optional<Instant> end;
  std::uint32_t cpu_percent = 0;
  std::uint64_t memory_mib = 0;
  std::string command;  // as words for a shell

  static void fields(auto& s, auto& f) {
    f(1, s.user)(2, s.time)(3, s.serial)(4, s.throttled)(5, s.report_only)(6, s.end)(7, s.cpu_percent);
    f(8, s.memory_mib)(9, s.command);
  }
};

// A user who may not use the login nodes until an administrator lifts this.
struct Block {
  UserId user{};
  std::string notice;  // for them to read when they are turned away; only a GuardBrief has it
  Instant since;

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.notice)(3, s.since); }
};

// No spell of that user's that had begun by then counts, however late it is reported.
struct Pardon {
  UserId user{};
  Instant time;

  [[nodiscard]] bool covers(const Offence& offence) const {
    return offence.user == user && offence.time <= time;
  }
  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.time); }
};

// What the controller keeps for one login node. Each list has its oldest first.
struct GuardRecord {
  std::vector<Offence> offences;
  std::vector<Block> blocks;  // every login node has a copy, so that none goes with a node
  std::vector<Pardon> pardons;
  std::uint64_t heard = 0;  // the last serial
  bool own_only = false;    // in a reply: what is about other users has been left out

  static void fields(auto& s, auto& f) {
    f(1, s.offences)(2, s.blocks)(3, s.pardons)(4, s.heard)(5, s.own_only);
  }
};

// What the guard of one login node is told of the records.
struct GuardBrief {
  std::vector<Block> blocks;  // none while the guard only reports
  std::vector<Pardon> pardons;
  std::uint64_t heard = 0;

  static void fields(auto& s, auto& f) { f(1, s.blocks)(2, s.pardons)(3, s.heard); }
};

}  // namespace allot
