// The kinds of user that a site has, as far as admission can tell them apart.
#pragma once

#include "model/site/site.h"

namespace allot::guide {

// An imagined user, who stands for the members of some accounts. They have no exception, and are no
// administrator.
struct Member {
  Membership membership;  // under a name that no user has; with no account for a user who has none
  std::vector<std::string> accounts;  // the first few that they stand for
  std::size_t account_count = 0;
  std::string group;  // their Unix group, if a rule depends on it
};

using Members = std::vector<const Member*>;

struct Audience {
  static constexpr std::size_t kMostKinds = 64;

  // An account with none beneath it counts even while it has no member. If there are more kinds than are
  // kept, those come first that differ for a small job.
  std::vector<Member> ordinary;
  std::vector<Member> special;  // single users whose memberships have terms of their own
  bool is_whole = true;         // no ordinary kind was left out
};

[[nodiscard]] Audience audience_of(const Site& site, Instant now);

}  // namespace allot::guide
