// What a job has been billed, and what that does to its owner's place in the queue. Pure.
#pragma once

#include "model/snapshot.h"

namespace allot::advice {

// A user under one account, by Fair Tree.
struct Standing {
  double usage_hours = 0;  // of billing, decayed
  double fair_share = 0;
  std::size_t rank = 0;   // 1 is the best, and users may tie
  std::size_t users = 0;  // 0 if the others are hidden, and the rank is unknown
};

// All text is safe for a terminal.
struct Cost {
  std::string summary;
  std::vector<std::string> details;
  std::string account;
  std::uint64_t billing = 0;         // of one run, for each second
  double billed_hours = 0;           // so far, of all its runs
  std::optional<double> most_hours;  // with what is still to run, if that has a limit
  std::optional<Standing> standing;
  std::optional<Standing> standing_without;  // had the job never run
  std::optional<Instant> half_faded;
  std::optional<Instant> faded;  // to a tenth
  std::optional<Instant> rank_regained;
};

// What another scheduler says of fair share. Its figure stands, and what would have been is worked out only
// if Fair Tree gives the same from the same usage.
struct ToldShares {
  std::vector<ShareRow> rows;
  bool is_whole = true;  // has every user
};

// `runs` are the records of one job or array, with every attempt. If there is none, it is about the asker
// alone.
[[nodiscard]] Cost cost(const Snapshot& snapshot, UserId asker, const std::vector<Job>& runs,
                        const ToldShares* told = nullptr);

}  // namespace allot::advice
