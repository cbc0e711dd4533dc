// Fair share and priority in figures.
#pragma once

#include <string>

#include "base/ids.h"
#include "base/time.h"

namespace allot {

// What a user has used under an account, in billing times seconds, decayed by the site's half-life.
struct Consumption {
  UserId user{};
  std::string account;
  double usage = 0;
  Instant as_of;
  double rate = 0;  // what their running jobs add each second since then

  static void fields(auto& s, auto& f) { f(1, s.user)(2, s.account)(3, s.usage)(4, s.as_of)(5, s.rate); }
};

// A row of sshare: an account, or a user within one.
struct ShareRow {
  std::string account;
  std::string user;         // empty for the account itself
  std::uint32_t depth = 0;  // 0 for account `root`; a user is one deeper than their account
  std::uint32_t shares = 0;
  double norm_shares = 0;      // of its siblings' and its own
  double usage = 0;            // RawUsage
  double norm_usage = 0;       // of the cluster's
  double effective_usage = 0;  // of its siblings' and its own
  double level = 0;            // LevelFS: norm_shares / effective_usage, and so infinite with no usage
  double factor = 0;           // FairShare, for a user

  static void fields(auto& s, auto& f) {
    f(1, s.account)(2, s.user)(3, s.depth)(4, s.shares)(5, s.norm_shares)(6, s.usage)(7, s.norm_usage);
    f(8, s.effective_usage)(9, s.level)(10, s.factor);
  }
};

// A row of sprio. Each is from 0 to 1, and counts times its weight in Site::priority.
struct PriorityFactors {
  double age = 0;
  double fair_share = 0;
  double size = 0;
  double partition = 0;
  double qos = 0;

  static void fields(auto& s, auto& f) { f(1, s.age)(2, s.fair_share)(3, s.size)(4, s.partition)(5, s.qos); }
};

}  // namespace allot
