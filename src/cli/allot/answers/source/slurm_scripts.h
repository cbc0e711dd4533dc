// What Slurm does not record of a job, worked out from its submit line, its script and its folder.
#pragma once

#include "model/job/job.h"

namespace allot::cli::answers {

// The submit line and the script's header, read as sbatch reads them.
struct Typed {
  std::optional<JobRequest> request;  // absent if allot cannot read them
  std::optional<Payload> payload;     // absent if the script is unknown, or has been changed since
};

// With no `script`, the file that the submit line names is read, with its owner's rights.
[[nodiscard]] Typed read_typed(const Job& job, const std::optional<std::string>& script);

// Gives the request its tasks, its form of memory and its script's name, if they account for what it asked.
// Says whether they do.
bool adopt_shape(Submission& submission, const JobRequest& typed);

// Runs in one folder count as the same work, or for --wrap and srun those of the same command.
[[nodiscard]] Fingerprint fingerprint_of(const JobRequest& request);

// The files of a run whose --output Slurm has not recorded: as they were typed, by default, or else those in
// its folder that have its id in their name and are of its time. Nothing if none of these exists.
[[nodiscard]] std::optional<JobFiles> find_files(const Job& job, const Typed& typed, bool may_search);

}  // namespace allot::cli::answers
