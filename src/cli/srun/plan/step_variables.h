// The SLURM_* variables that srun gives its tasks. Each list is laid over the one before it.
#pragma once

#include <string>
#include <string_view>

#include "cli/srun/plan/task_layout.h"
#include "jobenv/variables.h"
#include "model/job/step.h"

namespace allot::cli::srun {

// A step that has been created, and what srun knows about it.
struct StepFacts {
  Job job;
  Step step;
  std::string cluster;
  std::string user_name;
  TaskLayout layout;
  bool outside_job = false;  // srun does not run within the job, so its environment does not describe it
  std::string own_address;   // empty if every node is on this machine
};

// What is the same for every task.
[[nodiscard]] jobenv::Environment step_variables(const submit::Options& options, const StepFacts& facts,
                                                 std::uint32_t umask, int nice);

// `index` counts the step's nodes.
[[nodiscard]] jobenv::Environment node_variables(const NodeTasks& node, std::size_t index);

[[nodiscard]] jobenv::Environment task_variables(std::uint32_t rank, std::size_t index_on_node);

}  // namespace allot::cli::srun
