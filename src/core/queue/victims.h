// Chooses the jobs that give way to one that may preempt them: the fewest, and of those the ones that lose
// the least work. The exact answer is a covering problem, so this compares a few good guesses.
#pragma once

#include <functional>

#include "core/plan/options.h"
#include "model/journal.h"

namespace allot::core {

struct Victim {
  JobPtr job;
  Seconds grace{0};
  bool requeue = false;
};

struct Clearance {
  std::vector<Victim> victims;  // none if the room comes free within their grace time anyway
  Opening opening;              // once they have gone
};

using JobLookup = std::function<JobPtr(JobId)>;

// Whether the rules let the job preempt any other.
[[nodiscard]] bool may_preempt(const Rules& rules, const JobRequest& request);

// Tries its guesses on the ground's plan, and leaves that as it was. Requires: no obstacle is in the options.
[[nodiscard]] std::optional<Clearance> clear_way(Ground& ground, const JobLookup& lookup,
                                                 const Options& options, const Job& job, Instant now);

}  // namespace allot::core
