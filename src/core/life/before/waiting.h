// A job from its submission until it is ready for the planner: holds, dependencies, begin times, deadlines.
#pragma once

#include "core/admit/admission.h"
#include "core/life/state.h"

namespace allot::core {

// Creates the job's first record. Requires: its dependency is resolved.
JobPtr enqueue(State& state, Submission submission);

// Has the job, whose dependency is new or newly restored, judged afresh.
void reconsider_dependency(State& state, const Job& job);

// Works off State::to_separate and State::to_review, after which every waiting job's reason is up to date.
void review_waiting_jobs(State& state);

// Ends a job that never started.
void dismiss(State& state, const Job& job, JobState final_state, std::optional<UserId> actor);

}  // namespace allot::core
