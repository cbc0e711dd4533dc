// The lists by which commands choose jobs: of users, of jobs and steps, of nodes, of clusters.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/job/change.h"

namespace allot::cli {

// The words of "a,b,c", without empty ones. A comma within brackets, as in "7_[1,3]", does not part words.
[[nodiscard]] std::vector<std::string> comma_list(std::string_view text);

struct UserList {
  std::vector<UserId> users;
  std::vector<std::string> unknown;  // each command has its own answer to these
};
// Names or numbers.
[[nodiscard]] UserList parse_users(std::string_view list);

// "7", "7_3" or "7_[1-4]", and perhaps one step: "7.0", "7_3.batch".
struct JobOrStep {
  JobSelector job;
  std::optional<StepId> step;
};
// "7.extern" and "7.interactive" name a step that no job has.
[[nodiscard]] std::optional<JobOrStep> parse_job_or_step(std::string_view text);
// The Error's message is the first word that is not such an id, for the command to put in its own sentence.
[[nodiscard]] Result<std::vector<JobOrStep>> parse_jobs_and_steps(std::string_view list);
[[nodiscard]] std::vector<JobSelector> selectors_of(const std::vector<JobOrStep>& ids);
// Whether the list is empty, or names the step or the whole of its job.
[[nodiscard]] bool selects_step(const std::vector<JobOrStep>& ids, const Job& job, StepId step);

// Exactly this record's job or tasks.
[[nodiscard]] JobSelector selector_for(const Job& job);
// "7", "7_3" or "7_[1-4]".
[[nodiscard]] std::string selector_text(const JobSelector& selector);

// A host list, or the path of a file of host lists if it has a '/'.
[[nodiscard]] Result<std::vector<std::string>> parse_nodes(std::string_view text);

// -M, --clusters: each name must be "all" or `cluster`, the name of the one that answered. If not, prints
// Slurm's errors and returns false.
[[nodiscard]] bool check_clusters(std::string_view list, std::string_view cluster);

}  // namespace allot::cli
