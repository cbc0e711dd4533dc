// Fair share and priority as Slurm reckons them, from sshare and sprio.
#pragma once

#include <map>

#include "model/standing.h"
#include "slurm/ask/tools.h"

namespace allot::slurm {

[[nodiscard]] Query shares_query();
// In the order of the tree. Only the names, the depth, `shares`, `usage` and `factor` are filled in.
[[nodiscard]] Result<std::vector<ShareRow>> read_shares(const Result<Output>& output);

// With no jobs, of all.
[[nodiscard]] Query factors_query(const std::vector<JobId>& jobs);
[[nodiscard]] Result<std::map<JobId, PriorityFactors>> read_factors(const Result<Output>& output);

}  // namespace allot::slurm
