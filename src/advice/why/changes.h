// The changes that a job's owner could make to it while it waits, in scontrol's words and in sbatch's.
#pragma once

#include <functional>

#include "model/job/change.h"
#include "model/site/site.h"

namespace allot::advice {

struct Change {
  change::Update update;
  std::vector<std::string> options;   // "--time=1:45:00"
  std::vector<std::string> settings;  // "TimeLimit=1:45:00"
  std::string caveat;                 // what it costs, if the options do not show that
};

// An amount that the job could do with less of. Less never starts it later, or seldom.
struct Dial {
  std::uint64_t least = 1;  // that is worth suggesting
  std::uint64_t asked = 0;  // above `least`
  std::function<void(Change&, std::uint64_t)> set;
  // A value to offer in place of the most that would do: a round one, which still does a little later.
  std::uint64_t (*tidy)(std::uint64_t) = [](std::uint64_t most) { return most; };
};

// That of time comes first, if it has one.
[[nodiscard]] std::vector<Dial> dials_of(const Job& job);
// Another partition, QOS, account or reservation, or one demand less. Many will be refused.
[[nodiscard]] std::vector<Change> moves_of(const Job& job, const Site& site, const Rejection& wait);
[[nodiscard]] Change begin_now(Instant now);

}  // namespace allot::advice
