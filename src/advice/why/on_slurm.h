// why() for a job of a real Slurm. Slurm's own reason has the last word; the copy of the plan adds the
// numbers and the suggestions only where it agrees. Pure, but for `test`.
#pragma once

#include <functional>

#include "advice/why/why.h"

namespace allot::advice {

// What `sbatch --test-only` says of a request.
struct Verdict {
  enum class Kind : std::uint8_t { unknown, refused, accepted };
  Kind kind = Kind::unknown;
  Instant start;
};

// What Slurm tells besides the snapshot.
struct Hearsay {
  std::function<std::string(JobId)> reason_of;
  std::optional<Instant> expected_start;
  std::string oddity;  // something that the job asks for and that is not modelled
  bool hides_jobs = false;
  bool schedules_memory = true;
  std::size_t backfill_depth = 0;  // how many jobs a pass looks at
  Seconds backfill_interval{0};
  bool keeps_submitted_tasks = false;  // in a job's variables, when its tasks or nodes are changed
  std::function<std::optional<std::string>()> script;  // nothing if the asker may not read it
  // One for each, in order. Absent if the asker could not submit them.
  std::function<std::vector<Verdict>(const std::vector<JobRequest>&)> test;
};

// The job must be one of the snapshot's, which has no bookings. A waiting job's `wait` is as slurm::Listed
// says.
[[nodiscard]] Why why_on_slurm(Snapshot snapshot, JobId id, UserId asker, const Hearsay& hearsay);

}  // namespace allot::advice
