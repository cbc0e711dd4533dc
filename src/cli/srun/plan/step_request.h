// What srun asks of a job for its step.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/submit/options.h"
#include "model/job/step.h"

namespace allot::cli::srun {

struct ShapedStep {
  StepRequest request;
  std::vector<std::string> warnings;  // for each count that had to give way to another
};

// For a job that existed before srun. What the options leave open is as large as the job, and what they
// inherited from its variables gives way to the command line. Requires: job.run, and a command.
[[nodiscard]] Result<ShapedStep, submit::Mistake> step_within(const submit::Options& options, const Job& job);

// For the job that srun made from these options: the step is all of it.
[[nodiscard]] StepRequest step_filling(const submit::Options& options, const Job& job);

// Drops the counts that came from the variables of an enclosing job.
void forget_inherited(submit::Options& options);

}  // namespace allot::cli::srun
