#include "jobenv/variables.h"

#include <fmt/core.h>

#include <unordered_map>

#include "base/check.h"
#include "base/text/hostlist.h"

namespace allot::jobenv {
namespace {

class Variables {
 public:
  void add(std::string_view name, std::string_view value) {
    list_.push_back(fmt::format("{}={}", name, value));
  }
  void add(std::string_view name, std::uint64_t value) { add(name, std::to_string(value)); }
  // For what a job may not have: an empty text or an absent count sets nothing.
  void add_any(std::string_view name, std::string_view value) {
    if (!value.empty()) add(name, value);
  }
  void add_any(std::string_view name, std::optional<std::uint32_t> value) {
    if (value) add(name, *value);
  }
  [[nodiscard]] Environment take() { return std::move(list_); }

 private:
  Environment list_;
};

void add_identity(Variables& variables, const Job& job, std::string_view cluster) {
  const JobRequest& request = job.request();
  variables.add("SLURM_JOB_ID", number(job.id));
  variables.add("SLURM_JOBID", number(job.id));
  variables.add("SLURM_JOB_NAME", request.name);
  variables.add("SLURM_CLUSTER_NAME", cluster);
  variables.add("SLURM_JOB_PARTITION", job.run->partition);
  variables.add_any("SLURM_JOB_ACCOUNT", request.account);
  variables.add_any("SLURM_JOB_QOS", request.qos);
  variables.add_any("SLURM_JOB_RESERVATION", request.reservation);
  variables.add_any("SLURM_JOB_LICENSES", request.licences);
  if (job.attempt > 0) variables.add("SLURM_RESTART_COUNT", job.attempt);
}

void add_array(Variables& variables, const Job& job) {
  const auto& span = job.submission->array_span;
  if (!span || !job.array || job.array->tasks.empty()) return;
  variables.add("SLURM_ARRAY_JOB_ID", number(job.submission->id));
  variables.add("SLURM_ARRAY_TASK_ID", job.array->tasks.front());
  variables.add("SLURM_ARRAY_TASK_COUNT", span->count);
  variables.add("SLURM_ARRAY_TASK_MIN", span->first);
  variables.add("SLURM_ARRAY_TASK_MAX", span->last);
  variables.add("SLURM_ARRAY_TASK_STEP", span->step);
}

void add_placement(Variables& variables, const Placement& placement) {
  std::vector<std::uint32_t> cpus;
  std::vector<std::uint32_t> tasks;
  for (const Share& share : placement) {
    cpus.push_back(static_cast<std::uint32_t>(share.cpus.size()));
    tasks.push_back(share.tasks);
  }
  const std::string nodes = compress_hostlist(node_names(placement));
  variables.add("SLURM_JOB_NODELIST", nodes);
  variables.add("SLURM_NODELIST", nodes);
  variables.add("SLURM_JOB_NUM_NODES", placement.size());
  variables.add("SLURM_NNODES", placement.size());
  variables.add("SLURM_NODE_ALIASES", "(null)");
  variables.add("SLURM_JOB_CPUS_PER_NODE", run_length_list(cpus));
  variables.add("SLURM_TASKS_PER_NODE", run_length_list(tasks));
}

// With no task count asked for, MPI launchers are told of a slot for each task that the CPUs could run.
Placement with_task_slots(Placement placement, const ResourceRequest& asked) {
  if (asked.tasks || asked.tasks_per_node || asked.tasks_per_gpu || asked.overcommit) return placement;
  const std::uint32_t cpus_per_task = std::max(asked.cpus_per_task.value_or(1), 1U);
  for (Share& share : placement) {
    share.tasks = std::max(static_cast<std::uint32_t>(share.cpus.size() / cpus_per_task), 1U);
  }
  return placement;
}

void add_counts(Variables& variables, const ResourceRequest& asked, const Placement& placement) {
  // Programs take a set SLURM_NTASKS to mean that tasks were asked for, so it has no default.
  if (asked.tasks || asked.tasks_per_node || asked.tasks_per_gpu) {
    const std::uint32_t tasks = asked.tasks.value_or(totals(placement).tasks);
    variables.add("SLURM_NTASKS", tasks);
    variables.add("SLURM_NPROCS", tasks);
  }
  variables.add_any("SLURM_NTASKS_PER_NODE", asked.tasks_per_node);
  variables.add_any("SLURM_NTASKS_PER_CORE", asked.tasks_per_core);
  variables.add_any("SLURM_NTASKS_PER_SOCKET", asked.tasks_per_socket);
  variables.add_any("SLURM_NTASKS_PER_GPU", asked.tasks_per_gpu);
  variables.add_any("SLURM_CPUS_PER_TASK", asked.cpus_per_task);
  variables.add_any("SLURM_CPUS_PER_GPU", asked.cpus_per_gpu);
  variables.add_any("SLURM_THREADS_PER_CORE", asked.threads_per_core);
  if (asked.overcommit) variables.add("SLURM_OVERCOMMIT", 1);
}

std::string_view variable_for(MemoryRequest::Per per) {
  switch (per) {
    case MemoryRequest::Per::cpu: return "SLURM_MEM_PER_CPU";
    case MemoryRequest::Per::gpu: return "SLURM_MEM_PER_GPU";
    case MemoryRequest::Per::node: break;
  }
  return "SLURM_MEM_PER_NODE";
}

void add_memory(Variables& variables, const std::optional<MemoryRequest>& memory) {
  if (memory && memory->mib > 0) variables.add(variable_for(memory->per), memory->mib);
}

std::string comma_list(const IndexSet& set) {
  std::string text;
  for (const std::uint32_t value : set.values()) text += (text.empty() ? "" : ",") + std::to_string(value);
  return text;
}

std::string_view name_of(std::string_view variable) { return variable.substr(0, variable.find('=')); }

}  // namespace

Environment job_variables(const Job& job, std::string_view cluster) {
  ALLOT_CHECK(job.run.has_value());
  const ResourceRequest& asked = job.request().resources;
  Variables variables;
  add_identity(variables, job, cluster);
  add_array(variables, job);
  add_placement(variables, with_task_slots(job.run->placement, asked));
  add_counts(variables, asked, job.run->placement);
  add_memory(variables, asked.memory);
  return variables.take();
}

Environment batch_variables(const Job& job, std::string_view cluster, std::string_view user_name) {
  ALLOT_CHECK(job.run && !job.run->placement.empty());
  const Share& here = job.run->placement.front();
  Variables variables;
  variables.add("ENVIRONMENT", "BATCH");
  variables.add("HOSTNAME", here.node);
  variables.add("SLURMD_NODENAME", here.node);
  variables.add("SLURM_TOPOLOGY_ADDR", here.node);
  variables.add("SLURM_TOPOLOGY_ADDR_PATTERN", "node");
  variables.add("SLURM_CPUS_ON_NODE", here.cpus.size());
  variables.add("SLURM_JOB_USER", user_name);
  variables.add("SLURM_JOB_UID", number(job.user()));
  variables.add("SLURM_JOB_GID", number(job.submission->owner.group));
  for (const auto* rank : {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_NODEID", "SLURM_GTIDS"}) {
    variables.add(rank, "0");
  }
  if (!here.gpus.empty()) {
    variables.add("SLURM_GPUS_ON_NODE", here.gpus.size());
    variables.add("SLURM_JOB_GPUS", comma_list(here.gpus));
  }
  return overlay(job_variables(job, cluster), variables.take());
}

Environment overlay(Environment base, const Environment& overrides) {
  std::unordered_map<std::string_view, const std::string*> latest;
  for (const std::string& variable : overrides) latest[name_of(variable)] = &variable;
  std::erase_if(base, [&](const std::string& variable) { return latest.contains(name_of(variable)); });
  for (const std::string& variable : overrides) {
    if (latest[name_of(variable)] == &variable) base.push_back(variable);
  }
  return base;
}

std::string run_length_list(const std::vector<std::uint32_t>& counts) {
  std::string text;
  for (std::size_t first = 0, end = 0; first < counts.size(); first = end) {
    while (end < counts.size() && counts[end] == counts[first]) ++end;
    if (first > 0) text += ',';
    text += std::to_string(counts[first]);
    if (end - first > 1) text += fmt::format("(x{})", end - first);
  }
  return text;
}

}  // namespace allot::jobenv
