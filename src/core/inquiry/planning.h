// For a snapshot of another scheduler's cluster, which comes with no plan.
#pragma once

#include "core/admit/fitting.h"
#include "model/snapshot.h"

namespace allot::core {

// Owns the jobs that stand for whatever holds resources and is not listed.
inline constexpr UserId kUnseenOwner{UINT32_MAX};

// What the planner would book for the jobs that rank before this pending one. Only those that wait for
// `resources` or `priority` contend. One that could start at once is booked from the snapshot's time.
[[nodiscard]] std::vector<BookedRoom> rooms_ahead_of(const Snapshot& snapshot, JobId id);

// Whether the job would be accepted, and with which defaults.
[[nodiscard]] Result<Admitted, Refusal> admit_alone(const Site& site, const Person& owner, JobRequest request,
                                                    Instant now);

}  // namespace allot::core
