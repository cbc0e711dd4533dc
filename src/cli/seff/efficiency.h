// What a job used of what it was given, in the lines of Slurm's seff.
#pragma once

#include <string>
#include <string_view>

#include "model/job/job.h"

namespace allot::cli::seff {

// `used` is by all of the run's steps, up to `now` if it still runs.
[[nodiscard]] std::string efficiency_text(const Job& job, const Usage& used, std::string_view cluster,
                                          Instant now);

}  // namespace allot::cli::seff
