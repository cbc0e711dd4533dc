// The steps of running jobs. A step that has ended is history, and the core keeps nothing of it.
#pragma once

#include "base/result.h"
#include "core/life/state.h"

namespace allot::core {

void add_batch_step(State& state, const Job& job);

// With the token of a step that is still running, gives that step again.
[[nodiscard]] Result<Step, Rejection> create_step(State& state, UserId caller, JobId job,
                                                  const StepRequest& request, std::uint64_t token);

// A repeated report changes nothing.
void step_ended(State& state, const std::string& node, const report::StepEnded& report);
// The run has left the node, so any step that has not reported from there never will.
void end_steps_on(State& state, RunId run, const std::string& node, Instant time);
void resend_grants(State& state, RunId run, const std::string& node);

}  // namespace allot::core
