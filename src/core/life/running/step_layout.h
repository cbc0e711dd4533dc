// Fits a step into its job's allocation.
#pragma once

#include "base/result.h"
#include "core/plan/free/node_pool.h"
#include "model/job/step.h"

namespace allot::core {

// `others` are the job's running steps. The rejection is `step_must_wait` if only they are in the way.
[[nodiscard]] Result<Placement, Rejection> place_step(const NodePool& nodes, const Job& job,
                                                      const StepRequest& request,
                                                      const std::vector<const Step*>& others);

}  // namespace allot::core
