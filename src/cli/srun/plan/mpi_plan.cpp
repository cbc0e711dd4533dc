#include "cli/srun/plan/mpi_plan.h"

#include <fmt/core.h>

namespace allot::cli::srun {
namespace {

using submit::Mpi;

MpiSupport support_for(const submit::StepOptions& options, MpiSupport site_default) {
  switch (options.mpi) {
    case Mpi::pmi2: return MpiSupport::pmi2;
    case Mpi::pmix: return MpiSupport::pmix;
    case Mpi::both: return MpiSupport::both;
    case Mpi::unspecified: return options.interactive ? MpiSupport::none : site_default;
    case Mpi::none:
    case Mpi::list: break;
  }
  return MpiSupport::none;
}

}  // namespace

MpiPlan plan_mpi(const submit::StepOptions& options, MpiSupport site_default, const StepFacts& facts,
                 std::uint32_t token) {
  MpiPlan plan{support_for(options, site_default)};
  if (plan.support == MpiSupport::none) return plan;
  plan.world.name = fmt::format("allot.{}.{}.{:08x}", number(facts.job.id), number(facts.step.id), token);
  for (const NodeTasks& node : facts.layout)
    plan.world.nodes.push_back({node.share.node, IndexSet::of(node.ranks)});
  return plan;
}

jobenv::Environment mpi_step_variables(const MpiPlan& plan, const StepFacts& facts) {
  jobenv::Environment variables;
  if (plan.support == MpiSupport::pmi2 || plan.support == MpiSupport::both) {
    variables.push_back(fmt::format("PMI_JOBID={}.{}", number(facts.job.id), number(facts.step.id)));
    variables.push_back(fmt::format("PMI_SIZE={}", plan.world.size()));
  }
  if (plan.support == MpiSupport::pmix || plan.support == MpiSupport::both)
    variables.push_back("PMIX_NAMESPACE=" + plan.world.name);
  return variables;
}

jobenv::Environment mpi_task_variables(const MpiPlan& plan, std::uint32_t rank) {
  jobenv::Environment variables;
  if (plan.support == MpiSupport::pmi2 || plan.support == MpiSupport::both)
    variables.push_back(fmt::format("PMI_RANK={}", rank));
  if (plan.support == MpiSupport::pmix || plan.support == MpiSupport::both)
    variables.push_back(fmt::format("PMIX_RANK={}", rank));
  return variables;
}

}  // namespace allot::cli::srun
