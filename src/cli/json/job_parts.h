// What the queue's record of a job and sacct's both hold.
#pragma once

#include "cli/json/values.h"
#include "model/job/step.h"

namespace allot::cli::json {

// The array's id, or 0 for a job that is in none.
[[nodiscard]] inline std::uint32_t array_id(const Job& job) {
  return job.array ? number(job.submission->id) : 0;
}
// Absent also for tasks that wait together.
[[nodiscard]] inline std::optional<std::uint32_t> array_task(const Job& job) {
  return job.array && !job.array->grouped ? std::optional{job.array->tasks.front()} : std::nullopt;
}

// Absent unless the job asks for memory in that unit.
[[nodiscard]] std::optional<std::uint64_t> memory_mib_per(MemoryRequest::Per unit, const Job& job);

// Writes the patterns of the job's three files under these keys, and their names under "stdin_expanded",
// "stdout_expanded" and "stderr_expanded". As in Slurm, the error file is empty unless one was asked for.
void job_files(Writer& out, const Job& job, Key input, Key output, Key error);

// "9.batch": by the job's own id, even for a task of an array.
[[nodiscard]] std::string raw_step_id(const Job& job, const Step& step);

// What Slurm calls its default distribution of a step's tasks.
[[nodiscard]] std::string_view distribution(const Step& step);

}  // namespace allot::cli::json
