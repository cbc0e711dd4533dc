// Which jobs and steps squeue lists, and how the tasks of arrays become lines.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/common/client.h"
#include "cli/common/filters.h"
#include "cli/squeue/lines.h"
#include "words/slurm_words.h"

namespace allot::cli::squeue {

// An absent list lets everything through. An empty one, as from `-u ""`, lets nothing through.
template <class T>
using Wanted = std::optional<std::vector<T>>;

struct Selection {
  Wanted<JobOrStep> ids;
  Wanted<UserId> users;
  Wanted<std::string> partitions;
  Wanted<std::string> nodes;
  Wanted<std::string> names;  // these three in any letter case
  Wanted<std::string> accounts;
  Wanted<std::string> qos;
  Wanted<std::string> reservations;
  Wanted<std::string> licences;
  Wanted<SlurmState> states{{SlurmState::pending, SlurmState::running, SlurmState::suspended,
                             SlurmState::completing, SlurmState::configuring}};
  bool steps = false;
  bool steps_of_jobs = false;  // jobs are listed, and their rows need their steps
};

// Asks the cluster. A row of waiting tasks is narrowed to those that `ids` name. As in Slurm, asking for
// exactly one job that the queue does not have is refused, and asking for several is not.
// `on_part` is called whenever more rows have come, and may take some out.
[[nodiscard]] Answer<Snapshot> take_snapshot(const Selection& selection,
                                             const std::function<void(Snapshot&)>& on_part = {});

[[nodiscard]] inline bool is_waiting_task(const Job& job) {
  return job.array && job.state == JobState::pending;
}

// Waiting tasks that have a row of their own, after a requeue say, join their array's row of waiting tasks.
void fold_waiting_tasks(Snapshot& snapshot);

struct LineStyle {
  bool each_task = false;       // --array
  bool each_partition = false;  // --priority
  bool convert_units = true;
};

[[nodiscard]] std::vector<JobLine> job_lines(const Snapshot& snapshot, const LineStyle& style);
[[nodiscard]] std::vector<StepLine> step_lines(const Snapshot& snapshot, const Selection& selection);

}  // namespace allot::cli::squeue
