// Where each task's stdin, stdout and stderr go, from -i, -o, -e, -l and --pty.
#pragma once

#include <string>
#include <vector>

#include "cli/srun/plan/step_variables.h"
#include "wire/session.h"

namespace allot::cli::srun {

struct Stream {
  wire::session::Route route;  // for the node
  // For a relayed stream: the file that srun itself opens, or empty for its own stream. As in Slurm, a file
  // that all tasks share is relative to srun's folder, and one for each task or node to the tasks' folder.
  std::string local_file;
};

struct TaskStreams {
  Stream input;
  Stream output;
  Stream error;
};

// By rank. `work_dir` is absolute.
[[nodiscard]] std::vector<TaskStreams> plan_streams(const submit::Options& options, const StepFacts& facts,
                                                    const std::string& work_dir);

}  // namespace allot::cli::srun
