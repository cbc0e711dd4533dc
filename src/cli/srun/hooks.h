// The user's programs that run around a step (--prolog, --epilog) and around each task (--task-prolog,
// --task-epilog).
#pragma once

#include <optional>
#include <string>

#include "cli/srun/plan/multi_prog.h"
#include "jobenv/variables.h"

namespace allot::cli::srun {

// Runs `program` here, with the step's command as its arguments and the step's variables. An empty one
// succeeds.
[[nodiscard]] Result<> run_step_hook(const std::string& program, const Command& command,
                                     const jobenv::Environment& variables);

// What to put in front of a task's command so that its hooks run: srun itself, which on the node calls
// run_as_task(). Empty if there are none.
[[nodiscard]] Result<Command> task_hook_prefix(const submit::StepOptions& options);

// Nothing, unless these arguments begin with that prefix. Otherwise it is the task, and gives its status.
[[nodiscard]] std::optional<int> run_as_task(int argc, char** argv);

}  // namespace allot::cli::srun
