// scontrol update job.
#pragma once

#include "base/result.h"
#include "core/life/state.h"

namespace allot::core {

// The job as it would be after the update. A waiting job is admitted again, so it cannot be made unrunnable.
[[nodiscard]] Result<Job, Rejection> apply_update(const State& state, UserId caller, const Job& job,
                                                  const change::Update& update);

}  // namespace allot::core
