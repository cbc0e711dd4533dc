// The SLURM_* variables that describe a job to its processes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/job/job.h"

namespace allot::jobenv {

using Environment = std::vector<std::string>;  // "NAME=value"

// What holds anywhere in a running job: its id, name, nodes, counts, array task and so on.
// Requires: job.run.
[[nodiscard]] Environment job_variables(const Job& job, std::string_view cluster);

// job_variables(), and what Slurm adds for a batch script on the job's first node, but for SLURM_TASK_PID.
// `user_name` is the owner's. sbatch has already put SLURM_SUBMIT_DIR and the like in the payload.
[[nodiscard]] Environment batch_variables(const Job& job, std::string_view cluster,
                                          std::string_view user_name);

// `base`, with each variable of `overrides` replaced or added. Takes time in proportion to their sizes.
[[nodiscard]] Environment overlay(Environment base, const Environment& overrides);

// Slurm's "4(x2),3".
[[nodiscard]] std::string run_length_list(const std::vector<std::uint32_t>& counts);

}  // namespace allot::jobenv
