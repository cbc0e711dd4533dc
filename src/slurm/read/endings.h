// What squeue's rows and sacct's have in common.
#pragma once

#include "model/job/job.h"
#include "slurm/read/cells.h"

namespace allot::slurm {

// "FAILED", "CANCELLED by 1000" and so on. Nothing for a state in which a run goes on, or has yet to begin.
[[nodiscard]] std::optional<JobState> ending_named(std::string_view state);

// Gives the job its outcome, with Slurm's stand-ins for a status put into words. Requires: it has its state,
// and its run if it had one.
void end_job(Job& job, Instant time, ExitStatus exit);

// Slurm tells how long a job has run, and the rest of its stay was suspended. Requires: it has its state.
void set_time_run(Job& job, Seconds elapsed, Instant now);

// `tasks` is "3" or "1-19:2%3".
void make_task(Job& job, Submission& submission, Cell tasks, Values& values);

}  // namespace allot::slurm
