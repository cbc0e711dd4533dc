// For a snapshot of another scheduler's cluster, which comes with no plan.
#pragma once

#include "core/admit/fitting.h"
#include "model/snapshot.h"

namespace allot::core {

// Owns the jobs that stand for whatever holds resources and is not listed.
inline constexpr UserId kUnseenOwner{UINT32_MAX};

// The jobs of such a snapshot each have their priority in their request, and contend for nodes only if they
// wait for `resources` or `priority`.

// Leaves out the contenders that could not get ahead of this one, whatever it changed. If it is no contender
// itself, it may depend on any of them, and all stay. Gives their number.
std::size_t drop_jobs_behind(Snapshot& snapshot, JobId id);

// What the planner would book for those that rank before this pending job, of the first `depth`. One that
// could start at once is booked from the snapshot's time.
[[nodiscard]] std::vector<BookedRoom> rooms_ahead_of(const Snapshot& snapshot, JobId id, std::size_t depth);

// Whether the job would be accepted, and with which defaults.
[[nodiscard]] Result<Admitted, Refusal> admit_alone(const Site& site, const Person& owner, JobRequest request,
                                                    Instant now);

}  // namespace allot::core
