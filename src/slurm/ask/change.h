// The few changes that are made to a Slurm's jobs, as the calling user, and only when they ask for one.
// `job` is "12" or "12_3". An error has Slurm's own words.
#pragma once

#include "slurm/ask/tools.h"

namespace allot::slurm {

[[nodiscard]] Result<> cancel(const std::string& job);
[[nodiscard]] Result<> hold(const std::string& job);
[[nodiscard]] Result<> release(const std::string& job);

}  // namespace allot::slurm
