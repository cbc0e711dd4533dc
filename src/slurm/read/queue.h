// The jobs that Slurm's controller has, from squeue.
#pragma once

#include "model/job/job.h"
#include "slurm/ask/tools.h"

namespace allot::slurm {

// Its resources are spread evenly over its nodes. A waiting job keeps the priority that Slurm gives it, and
// its `wait` is by Slurm's reason: `resources` or `priority` if it contends for nodes, a cause that keeps it
// out of the queue, or else `policy_limit`, with no more said.
struct Listed {
  Job job;
  std::string owner;
  std::string reason;
  std::optional<Instant> expected_start;
  std::string oddity;    // something that it asks for and allot does not model, as a noun phrase
  bool is_part = false;  // of a heterogeneous job
};

// Every unfinished job that the caller may see.
[[nodiscard]] Query queue_query();
// One job or array, or one user's jobs, also if they have lately ended, and with their files.
[[nodiscard]] Query job_query(JobId id);
[[nodiscard]] Query user_query(UserId user);

// The output of the first of those, or of another. In order of id. A job that Slurm has forgotten is no
// error.
enum class Scope : std::uint8_t { queue, some_jobs };
[[nodiscard]] Result<std::vector<Listed>> read_queue(const Result<Output>& output, Scope scope);

// squeue does not tell --mem from --mem-per-cpu, nor -n 4 from -n 4 -N 1, and 22.05's has no --exclude.
[[nodiscard]] Query details_query(JobId id);
// Leaves the job as it is if the output is not about it.
[[nodiscard]] Result<> add_details(Listed& listed, const Output& output);

}  // namespace allot::slurm
