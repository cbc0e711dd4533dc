// scancel and scontrol on jobs: who may do what, and to which records.
#pragma once

#include "core/life/state.h"

namespace allot::core {

// One result for each selector of the filter that has a job passing the rest of it, or no job at all. With no
// selectors: one for each unfinished job that passes. A change to an array succeeds if any task takes it.
[[nodiscard]] std::vector<ChangeResult> change_jobs(State& state, UserId caller, const JobFilter& filter,
                                                    const JobChange& change);

}  // namespace allot::core
