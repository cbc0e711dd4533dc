// One job of a Slurm's, or a list of the user's.
#pragma once

#include "cli/allot/web/slurm/past.h"
#include "cli/allot/web/slurm/present.h"

namespace allot::cli::dashboard {

struct FoundJob {
  std::optional<overview::JobView> view;
  std::string why_missing;
  Instant time;
};

// A job that has not ended costs one call to squeue. For one thread at a time, since it looks up users'
// names.
[[nodiscard]] Result<FoundJob> read_job(const JobSelector& selector, const slurm::Traits& traits);

// `own` is what the controller has of the user's, whose name is `user`.
[[nodiscard]] overview::JobList list_jobs(const overview::AskJobs& asked, const Roster& own, const Past& past,
                                          const std::string& user);

}  // namespace allot::cli::dashboard
