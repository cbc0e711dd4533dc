// The pieces that refusal.h and slurm_words.h make their lines of. Each gives an empty string where it
// has nothing to say.
#pragma once

#include <string>
#include <string_view>

#include "model/job/rejection.h"

namespace allot::wording {

// slurm_messages.cpp: Slurm's own words.

// The line that Slurm's controller sends ahead of its refusal of a job.
[[nodiscard]] std::string slurm_preamble(const Rejection& rejection, const ResourceRequest& asked);
// slurm_message(), or what Slurm says instead to this job, or to a step.
[[nodiscard]] std::string_view job_message(const Rejection& rejection, const ResourceRequest& asked);
[[nodiscard]] std::string_view step_message(Cause cause);

// explanations.cpp: what was asked for, and what is allowed.

// As explain(), but a step is measured against its job, whatever the partition.
[[nodiscard]] std::string explain_for_step(Rejection rejection);

// advice.cpp: what to do about it.

// Whether waiting helps. A request with a mistake in it, such as a misspelt name, needs no such answer.
[[nodiscard]] std::string outlook_text(const Refusal& refusal);
// Names the options that keep a job to some of a partition's nodes, if it was refused for its size.
[[nodiscard]] std::string narrowing_text(const Refusal& refusal, const JobRequest& asked);
// "--qos=short, or --partition=long --account=lab"
[[nodiscard]] std::string alternatives_text(const std::vector<Alternative>& alternatives);
// "--cpus-per-task=16, without --gres=gpu:1"
[[nodiscard]] std::string nearest_text(const JobRequest& asked, const JobRequest& nearest);

}  // namespace allot::wording
