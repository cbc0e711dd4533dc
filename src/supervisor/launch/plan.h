// All that is needed to start the tasks of one step. A batch script is a step with one task.
#pragma once

#include <string>
#include <vector>

#include "host/spool.h"
#include "wire/session.h"

namespace allot::supervisor {

namespace session = wire::session;

// Under [modules].
struct ModulePlan {
  std::shared_ptr<const NodeRules> rules;  // they give this node a tree
  std::optional<host::RunFolder> record;   // where what it loads is recorded, if it is
};

struct Plan {
  Identity owner;
  std::string node;
  std::string commands_dir;   // put on a login environment's PATH
  session::StartTasks start;  // each task's `cpus` are the kernel's numbers; empty for no binding
  std::vector<std::string> site_variables;    // laid under all others
  std::vector<std::string> forced_variables;  // laid over all others
  std::optional<ModulePlan> modules;

  [[nodiscard]] bool is_batch() const { return start.step == StepId::batch; }
};

// The kernel's numbers for CPUs of the node. Empty if the hardware is only claimed.
[[nodiscard]] IndexSet os_cpus_of(const host::Assignment& assignment, const IndexSet& cpus);

// Also writes the script into the run's folder.
[[nodiscard]] Result<Plan> plan_batch(const host::Assignment& assignment, const host::RunFolder& folder);

// Refuses tasks that do not match what the controller granted.
[[nodiscard]] Result<Plan> plan_step(const host::Assignment& assignment, const Share& granted,
                                     session::StartTasks start);

}  // namespace allot::supervisor
