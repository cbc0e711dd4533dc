#include "cli/srun/plan/step_variables.h"

#include <fmt/core.h>

#include "base/text/hostlist.h"

namespace allot::cli::srun {
namespace {

using jobenv::Environment;
using submit::CpuBind;
using submit::Options;

constexpr int kInfoLevel = 3;  // SRUN_DEBUG without -v or -Q

void add(Environment& variables, std::string_view name, const auto& value) {
  variables.push_back(fmt::format("{}={}", name, value));
}

std::string comma_list(const std::vector<std::uint32_t>& numbers) {
  std::string text;
  for (const std::uint32_t value : numbers) text += (text.empty() ? "" : ",") + std::to_string(value);
  return text;
}

// Slurm's srun tells its tasks less about their job than sbatch tells a script.
Environment job_description(const StepFacts& facts) {
  Environment variables = jobenv::job_variables(facts.job, facts.cluster);
  std::erase_if(variables, [](const std::string& variable) {
    return variable.starts_with("SLURM_MEM_PER_") || variable.starts_with("SLURM_NODE_ALIASES=");
  });
  return variables;
}

void add_size(Environment& variables, const StepFacts& facts, bool keep_jobs_counts) {
  std::vector<std::uint32_t> counts;
  for (const NodeTasks& node : facts.layout) counts.push_back(node.share.tasks);
  const std::string tasks_per_node = jobenv::run_length_list(counts);
  const std::uint32_t tasks = task_count(facts.layout);
  add(variables, "SLURM_STEP_NODELIST", compress_hostlist(node_names(facts.step.placement)));
  add(variables, "SLURM_STEP_NUM_NODES", counts.size());
  add(variables, "SLURM_STEP_NUM_TASKS", tasks);
  add(variables, "SLURM_STEP_TASKS_PER_NODE", tasks_per_node);
  if (keep_jobs_counts) return;
  add(variables, "SLURM_NNODES", counts.size());
  add(variables, "SLURM_NTASKS", tasks);
  add(variables, "SLURM_NPROCS", tasks);
  add(variables, "SLURM_TASKS_PER_NODE", tasks_per_node);
}

void add_distribution(Environment& variables, const Options& options, const StepFacts& facts) {
  const submit::Distribution& distribution = options.distribution;
  if (distribution.kind == submit::Distribution::Kind::plane) {
    add(variables, "SLURM_DISTRIBUTION", "plane");
    add(variables, "SLURM_DIST_PLANESIZE", distribution.plane_size);
  } else if (!distribution.text.empty()) {
    add(variables, "SLURM_DISTRIBUTION", distribution.text);
  } else if (options.step.job_id && !options.step.interactive) {
    add(variables, "SLURM_DISTRIBUTION", task_count(facts.layout) > facts.layout.size() ? "block" : "cyclic");
  }
}

std::string_view binding_word(CpuBind::Kind kind) {
  switch (kind) {
    case CpuBind::Kind::none: return "none";
    case CpuBind::Kind::threads: return "threads";
    case CpuBind::Kind::cores: return "cores";
    case CpuBind::Kind::sockets: return "sockets";
    case CpuBind::Kind::ldoms: return "ldoms";
    case CpuBind::Kind::rank: return "rank";
    case CpuBind::Kind::map: return "map_cpu:";
    case CpuBind::Kind::mask: return "mask_cpu:";
    case CpuBind::Kind::unspecified: break;
  }
  return "";
}

void add_binding(Environment& variables, const CpuBind& binding) {
  if (binding.kind == CpuBind::Kind::unspecified) return;
  const std::string_view verbosity = binding.verbose ? "verbose" : "quiet";
  add(variables, "SLURM_CPU_BIND",
      fmt::format("{},{}{}", verbosity, binding_word(binding.kind), binding.list));
  add(variables, "SLURM_CPU_BIND_LIST", binding.list);
  add(variables, "SLURM_CPU_BIND_TYPE", binding_word(binding.kind));
  add(variables, "SLURM_CPU_BIND_VERBOSE", verbosity);
}

void add_options(Environment& variables, const Options& options) {
  const ResourceRequest& asked = options.job.resources;
  if (options.origins.name == submit::Origin::command_line)
    add(variables, "SLURM_JOB_NAME", options.job.name);
  if (asked.cpus_per_task) add(variables, "SLURM_CPUS_PER_TASK", *asked.cpus_per_task);
  if (asked.tasks_per_node && !asked.tasks) add(variables, "SLURM_NTASKS_PER_NODE", *asked.tasks_per_node);
  if (asked.gpus && asked.gpus->per == GpuRequest::Per::task)
    add(variables, "SLURM_GPUS_PER_TASK", options.deferred.gpus_per_task.text);
  if (asked.overcommit) add(variables, "SLURM_OVERCOMMIT", 1);
  if (options.step.label) add(variables, "SLURM_LABELIO", 1);
  if (options.exports.base == submit::Export::Base::all) {
    add(variables, "SRUN_DEBUG", kInfoLevel + options.verbosity - (options.quiet ? 1 : 0));
  }
  add_binding(variables, options.step.cpu_bind);
}

}  // namespace

Environment step_variables(const Options& options, const StepFacts& facts, std::uint32_t umask, int nice) {
  Environment variables = facts.outside_job ? job_description(facts) : Environment{};
  add(variables, "SLURM_JOB_USER", facts.user_name);
  add(variables, "SLURM_JOB_UID", number(facts.job.user()));
  add(variables, "SLURM_JOB_GID", number(facts.job.submission->owner.group));
  add(variables, "SLURM_STEP_ID", number(facts.step.id));
  add(variables, "SLURM_STEPID", number(facts.step.id));
  const std::string own_address = facts.own_address.empty() ? "127.0.0.1" : facts.own_address;
  add(variables, "SLURM_LAUNCH_NODE_IPADDR", own_address);
  add(variables, "SLURM_SRUN_COMM_HOST", own_address);
  add(variables, "SLURM_PRIO_PROCESS", nice);
  add(variables, "SLURM_UMASK", fmt::format("{:04o}", umask));
  add_size(variables, facts, options.step.preserve_env && options.step.job_id);
  add_distribution(variables, options, facts);
  add_options(variables, options);
  return variables;
}

Environment node_variables(const NodeTasks& node, std::size_t index) {
  Environment variables;
  add(variables, "SLURMD_NODENAME", node.share.node);
  add(variables, "SLURM_TOPOLOGY_ADDR", node.share.node);
  add(variables, "SLURM_TOPOLOGY_ADDR_PATTERN", "node");
  add(variables, "SLURM_NODEID", index);
  add(variables, "SLURM_CPUS_ON_NODE", node.share.cpus.size());
  add(variables, "SLURM_GTIDS", comma_list(node.ranks));
  if (!node.share.gpus.empty()) {
    add(variables, "SLURM_GPUS_ON_NODE", node.share.gpus.size());
    add(variables, "SLURM_STEP_GPUS", comma_list(node.share.gpus.values()));
  }
  return variables;
}

Environment task_variables(std::uint32_t rank, std::size_t index_on_node) {
  return {fmt::format("SLURM_PROCID={}", rank), fmt::format("SLURM_LOCALID={}", index_on_node)};
}

}  // namespace allot::cli::srun
