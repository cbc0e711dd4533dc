// scontrol update job.
#pragma once

#include "base/result.h"
#include "core/life/state.h"

namespace allot::core {

struct Updated {
  Job job;
  std::optional<PolicyChange> grant;  // if only an administrator could have done it
};

// The job as it would be after the update. A waiting job is admitted again, so it cannot be made unrunnable;
// but the time or size that an administrator gives it may pass the limits on each job.
[[nodiscard]] Result<Updated, Rejection> apply_update(const State& state, UserId caller, const Job& job,
                                                      const change::Update& update);

}  // namespace allot::core
