// Which of PMI and PMIx a step gets, and what its tasks and servers are told.
#pragma once

#include "cli/srun/plan/step_variables.h"
#include "model/site/site.h"
#include "mpi/messages.h"

namespace allot::cli::srun {

struct MpiPlan {
  MpiSupport support = MpiSupport::none;
  mpi::World world;  // empty with no support
};

// `token` is random: MPI libraries name their shared memory after the world, and a machine may have several
// clusters.
[[nodiscard]] MpiPlan plan_mpi(const submit::StepOptions& options, MpiSupport site_default,
                               const StepFacts& facts, std::uint32_t token);

// What is the same for every task. The node adds the way to its server.
[[nodiscard]] jobenv::Environment mpi_step_variables(const MpiPlan& plan, const StepFacts& facts);
[[nodiscard]] jobenv::Environment mpi_task_variables(const MpiPlan& plan, std::uint32_t rank);

}  // namespace allot::cli::srun
