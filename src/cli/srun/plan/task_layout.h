// Which tasks of a step run on which node, and on which of its CPUs.
#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "cli/submit/options.h"
#include "model/site/cluster.h"

namespace allot::cli::srun {

struct NodeTasks {
  Share share;                       // the step's
  std::vector<std::uint32_t> ranks;  // ascending, and never empty
};

// In the order of the step's nodes.
using TaskLayout = std::vector<NodeTasks>;

// Numbers the tasks that the placement has on each node. An arbitrary distribution instead puts task i on
// `hosts[i]`, and fails unless that gives each node its count.
[[nodiscard]] Result<TaskLayout> lay_out_tasks(const Placement& placement,
                                               const submit::Distribution& distribution,
                                               const std::vector<std::string>& hosts);

[[nodiscard]] std::uint32_t task_count(const TaskLayout& layout);

// The CPUs of each task on the node, or nothing if all tasks share all. Without --cpu-bind, tasks are bound
// only if they use up the step's CPUs exactly. The numbers of a map or a mask count the step's CPUs on the
// node. `hardware` matters only for binding to cores and sockets.
[[nodiscard]] Result<std::vector<IndexSet>> bind_tasks(const NodeTasks& node, const submit::CpuBind& binding,
                                                       std::uint32_t cpus_per_task, const Node& hardware);

}  // namespace allot::cli::srun
