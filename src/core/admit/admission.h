// Decides whether a request can ever run, and fills in its defaults.
#pragma once

#include "base/result.h"
#include "core/plan/node_pool.h"

namespace allot::core {

struct Admitted {
  JobRequest request;
  Totals asked;
};

// A refusal for size says which limits were passed, and gives the nearest request that would be admitted.
[[nodiscard]] Result<Admitted, Refusal> admit(const Site& site, const NodePool& nodes, UserId owner,
                                              JobRequest request, Instant now);

// Whether a job that starts at `start` can no longer end by its deadline.
[[nodiscard]] bool misses_deadline(const JobRequest& request, Instant start);
// The last moment at which it can start. Requires: request.deadline.
[[nodiscard]] Instant latest_start(const JobRequest& request);

}  // namespace allot::core
