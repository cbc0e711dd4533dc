// Jobs' records in Slurm's accounting, from sacct.
#pragma once

#include "model/history.h"
#include "slurm/ask/tools.h"

namespace allot::slurm {

// Its request has the totals that it asked for, and not the options that gave them. A run's peak memory is
// that of its fullest node as far as sacct can tell: the sum of the peaks of the tasks that were there at
// once.
struct Accounted {
  HistoryRow record;
  std::string owner;
  bool names_files = false;  // this release records --output and --error
  // For some seconds after a very short job, the database has its run, and neither its owner nor its request.
  bool is_sketch = false;
  bool is_part = false;  // of a heterogeneous job
};

struct HistoryFilter {
  std::optional<JobId> job;    // every attempt of a job or of an array's tasks; the rest is then unused
  std::optional<UserId> user;  // if absent, all whom the caller may see
  std::string name;            // if it can be asked for
  Window window;               // in which they were in the queue
  bool with_steps = true;
};

// Asks the local sacct which fields it has, and then the database. In order of id and attempt.
[[nodiscard]] Result<std::vector<Accounted>> read_history(const HistoryFilter& filter);
// Its second half, once sacct has answered.
[[nodiscard]] Result<std::vector<Accounted>> read_accounted(const Output& output, bool names_files);

// The script, from the controller while it has the job, or from the database if the site stores it.
[[nodiscard]] std::optional<std::string> script_from_controller(JobId id);
[[nodiscard]] std::optional<std::string> script_from_database(JobId id);

}  // namespace allot::slurm
