// Decides whether a request can ever run, and fills in its defaults.
#pragma once

#include "core/admit/fitting.h"

namespace allot::core {

// For a waiting job that is admitted again, as it is changed.
struct Readmission {
  const Job& job;                 // as it is now; its account and QOS are questioned only if it grows
  bool by_administrator = false;  // who may give it any that the site has
};

// Partitions that would refuse the job are dropped from its list, unless all would. A refusal says which
// limits were passed, and gives the nearest request, or the partitions, QOS and accounts, that would be
// admitted.
[[nodiscard]] Result<Admitted, Refusal> admit(const Ground& ground, Submission submission, Instant now,
                                              const std::optional<Readmission>& again = std::nullopt);

[[nodiscard]] bool is_resized(const JobRequest& before, const JobRequest& after);
// Whether it may have become larger: it is resized in either direction, or has more time.
[[nodiscard]] bool grows(const JobRequest& before, const JobRequest& after);

// What keeps an owner from running a job once more: its account, its QOS, or a limit on submitted jobs.
[[nodiscard]] std::optional<Rejection> why_not_requeue(const Ground& ground, const Job& job, Instant now);

// Whether a job that starts at `start` can no longer end by its deadline.
[[nodiscard]] bool misses_deadline(const JobRequest& request, Instant start);
// The last moment at which it can start. Requires: request.deadline.
[[nodiscard]] Instant latest_start(const JobRequest& request);

}  // namespace allot::core
