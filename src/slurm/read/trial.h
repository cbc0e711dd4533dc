// What Slurm says of a job that is not submitted, from `sbatch --test-only`.
#pragma once

#include "model/job/job.h"
#include "slurm/ask/tools.h"

namespace allot::slurm {

struct Trial {
  std::optional<Forecast> start;  // absent if it is refused
  std::vector<std::string> said;  // the lines of a refusal, or what a site's plugin has to say; printable
};

// A job that does nothing, with those of sbatch's options.
[[nodiscard]] Query trial_query(std::vector<std::string> options);
// sbatch as the user would type it, with the script if that is read from stdin.
[[nodiscard]] Query typed_trial_query(std::vector<std::string> words, std::string script);
// Fails if the controller gave no verdict.
[[nodiscard]] Result<Trial> read_trial(const Result<Output>& output);

}  // namespace allot::slurm
