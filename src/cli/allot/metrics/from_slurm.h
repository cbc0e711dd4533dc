// The metrics that a real Slurm's squeue, sinfo and sdiag give the caller.
#pragma once

#include "base/result.h"
#include "cli/allot/metrics/families.h"

namespace allot::cli::metrics {

[[nodiscard]] Result<SlurmMetrics> ask_slurm();

}  // namespace allot::cli::metrics
