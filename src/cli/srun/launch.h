// Runs a step that the cluster has granted, from the start of its tasks to their end.
#pragma once

#include <optional>
#include <string>

#include "cli/srun/plan/multi_prog.h"
#include "cli/srun/relay/running_step.h"
#include "wire/calls.h"

namespace allot::cli::srun {

// What srun has settled before it asks the cluster for anything.
struct Work {
  submit::Options options;
  std::optional<MultiProg> multi_prog;
  ProcessContext context;
  std::string work_dir;      // absolute
  bool outside_job = false;  // see StepFacts
};

// After a Mistake no task was started, and the step is the caller's to cancel.
[[nodiscard]] Result<StepOutcome, submit::Mistake> run_step(const Work& work, wire::StepCreated created,
                                                            SignalQueue& signals);

}  // namespace allot::cli::srun
