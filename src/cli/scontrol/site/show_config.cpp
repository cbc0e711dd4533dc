// `scontrol show config` and `ping`.
#include <fmt/core.h>

#include <array>
#include <set>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "base/version.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/failure_text.h"
#include "cli/listing/job_facts.h"
#include "cli/listing/partition_facts.h"
#include "cli/scontrol/words.h"
#include "model/limits.h"
#include "wire/places.h"

namespace allot::cli::scontrol {
namespace {

using fmt::format;
using Parameters = std::vector<std::pair<std::string_view, std::string>>;

Answer<wire::ClusterState> read_cluster() { return ask<wire::ClusterState>(wire::call::QueryCluster{}); }

std::string licences_text(const Site& site) {
  std::vector<std::string> words;
  words.reserve(site.licences.size());
  for (const Licence& licence : site.licences) words.push_back(format("{}:{}", licence.name, licence.count));
  return or_null(join(words, ","));
}

bool has_gpus(const Site& site) {
  return std::any_of(site.nodes.begin(), site.nodes.end(),
                     [](const Node& node) { return !node.gpus.empty(); });
}

// Slurm has one type and one default mode. Here each that is in use is listed.
Parameters preemption_parameters(const Site& site) {
  std::set<std::string> types;
  std::set<std::string> modes;
  const auto add = [&](const std::string& type, PreemptMode mode) {
    if (mode == PreemptMode::off) return;
    types.insert(type);
    modes.emplace(preempt_mode_text(mode));
  };
  std::set<std::string_view> victims;
  for (const Qos& qos : site.qos) victims.insert(qos.preempts.begin(), qos.preempts.end());
  for (const Qos& qos : site.qos) {
    if (victims.contains(qos.name)) add("preempt/qos", qos.preempt_mode.value_or(PreemptMode::requeue));
  }
  for (const Partition& partition : site.partitions) add("preempt/partition_prio", partition.preempt_mode);
  if (types.empty()) return {{"PreemptMode", "OFF"}, {"PreemptType", "preempt/none"}};
  return {{"PreemptMode", join(std::vector(modes.begin(), modes.end()), ",")},
          {"PreemptType", join(std::vector(types.begin(), types.end()), ",")}};
}

Parameters priority_parameters(const Site& site) {
  if (!site.priority) return {{"PriorityType", "priority/basic"}};
  const PriorityWeights& weights = *site.priority;
  return {
      {"PriorityDecayHalfLife", format_duration(site.half_life)},
      {"PriorityFavorSmall", weights.favour_small ? "Yes" : "No"},
      {"PriorityMaxAge", format_duration(weights.max_age)},
      {"PriorityType", "priority/multifactor"},
      {"PriorityWeightAge", std::to_string(weights.age)},
      {"PriorityWeightAssoc", "0"},
      {"PriorityWeightFairShare", std::to_string(weights.fair_share)},
      {"PriorityWeightJobSize", std::to_string(weights.size)},
      {"PriorityWeightPartition", std::to_string(weights.partition)},
      {"PriorityWeightQOS", std::to_string(weights.qos)},
  };
}

std::pair<std::string_view, std::string> default_memory(const Site& site) {
  const Partition* usual = default_partition(site);
  if (usual != nullptr && usual->default_memory_per_node_mib)
    return {"DefMemPerNode", std::to_string(*usual->default_memory_per_node_mib)};
  return {"DefMemPerCPU", std::to_string(usual == nullptr ? 0 : usual->default_memory_per_cpu_mib)};
}

Parameters upkeep_parameters(const Site& site) {
  const auto command = [](const SiteCommand& words) { return or_null(join(words, " ")); };
  const auto seconds = [](Seconds span) { return format("{} sec", span.count()); };
  const NodeUpkeep& upkeep = site.upkeep;
  const PowerPolicy& power = site.power;
  return {
      {"ALLOT_BOOT_TIME", seconds(power.boot_time)},
      {"ALLOT_FENCE_PROGRAM", command(site.failure.fence)},
      {"ALLOT_SUSPECT_PERCENT", std::to_string(site.failure.suspect_percent)},
      {"Epilog", command(upkeep.epilog)},
      {"HealthCheckInterval", seconds(upkeep.health_check.empty() ? Seconds{0} : upkeep.health_interval)},
      {"HealthCheckProgram", command(upkeep.health_check)},
      {"Prolog", command(upkeep.prolog)},
      {"PrologEpilogTimeout", std::to_string(upkeep.command_timeout.count())},
      {"RebootProgram", command(upkeep.reboot)},
      {"ResumeProgram", command(power.on)},
      {"ResumeTimeout", seconds(power.boot_timeout)},
      {"ReturnToService", "1"},
      {"SlurmdTimeout", seconds(site.failure.node_timeout)},
      {"SuspendExcNodes", or_null(compress_hostlist(power.keep_on))},
      {"SuspendProgram", command(power.off)},
      {"SuspendTime", power.saves_power() ? seconds(power.idle_time) : "INFINITE"},
      {"SuspendTimeout", seconds(power.off_time)},
      {"UnkillableStepTimeout", seconds(upkeep.unkillable_after)},
  };
}

// Those of Slurm's parameters that describe how allot behaves, in Slurm's order.
Parameters parameters(const wire::ClusterState& cluster) {
  const Site& site = cluster.site;
  const bool has_cgroups = cluster.daemon.containment != wire::Containment::polling;
  const std::string administrator =
      format("{}({})", user_name(site.administrator), number(site.administrator));
  Parameters list{
      {"AccountingStorageEnforce", site.priority || !site.file.empty() ? "associations,limits,qos" : "none"},
      {"AccountingStorageType", "accounting_storage/slurmdbd"},  // what clients take for "sacct works"
      {"ALLOT_SITE_FILE", or_null(site.file)},
      {"ALLOT_VERSION", cluster.daemon.version},
      {"BOOT_TIME", format_instant(cluster.daemon.started)},
      {"ClusterName", site.name},
      default_memory(site),
      {"DisableRootJobs", "No"},
      {"EnforcePartLimits", "ALL"},
      {"FirstJobId", "1"},
      {"GresTypes", has_gpus(site) ? "gpu" : "(null)"},
      {"JobAcctGatherType", has_cgroups ? "jobacct_gather/cgroup" : "jobacct_gather/linux"},
      {"JobFileAppend", "0"},
      {"JobRequeue", site.requeue_by_default ? "1" : "0"},
      {"KillOnBadExit", "0"},
      {"KillWait", format("{} sec", site.kill_wait.count())},
      {"Licenses", licences_text(site)},
      {"MaxArraySize", std::to_string(limits::kArrayIndex + 1)},
      {"MaxJobCount", std::to_string(limits::kQueuedJobs)},
      {"MaxMemPerNode", "UNLIMITED"},
      {"MaxStepCount", std::to_string(limits::kStepsPerRun)},
      {"MaxTasksPerNode", std::to_string(limits::kTasksPerNode)},
      {"MinJobAge", format("{} sec", site.min_job_age.count())},
      {"MpiDefault", std::array{"none", "pmix", "pmi2", "both"}[number(site.mpi)]},
      {"OverTimeLimit", "0 min"},
  };
  const Parameters rest{
      {"PrivateData", "none"},
      {"ProctrackType", has_cgroups ? "proctrack/cgroup" : "proctrack/linuxproc"},
      {"PropagateResourceLimits", "ALL"},
      {"SchedulerType", site.policy == SchedulingPolicy::fcfs ? "sched/builtin" : "sched/backfill"},
      {"SelectType", "select/cons_tres"},
      {"SelectTypeParameters", "CR_CORE_MEMORY"},
      {"SlurmUser", administrator},
      {"SlurmctldHost[0]", cluster.daemon.host},
      {"SlurmdUser", administrator},
      {"SLURM_VERSION", std::string(kSlurmVersion)},
      {"StateSaveLocation", cluster.daemon.state_dir},
      {"TaskPlugin", has_cgroups ? "task/cgroup" : "task/none"},
      {"TmpFS", "/tmp"},
      {"TrackWCKey", "No"},
  };
  for (const Parameters& more : {preemption_parameters(site), priority_parameters(site), rest})
    list.insert(list.end(), more.begin(), more.end());
  for (auto& more : upkeep_parameters(site)) {
    const auto comes_after = [&](const auto& each) { return to_lower(each.first) > to_lower(more.first); };
    list.insert(std::find_if(list.begin(), list.end(), comes_after), std::move(more));
  }
  return list;
}

std::string controller_line(std::string_view host, std::string_view state) {
  return format("Slurmctld(primary) at {} is {}\n", host, state);
}

}  // namespace

int show_config(const Style& style, std::string_view /*unused*/) {
  const auto cluster = read_cluster();
  if (!cluster) return complain_of_call(style, "slurm_load_ctl_conf", cluster.error());
  print(format("Configuration data as of {}\n", format_instant(wall_clock())));
  for (const auto& [key, value] : parameters(*cluster)) print(format("{:23} = {}\n", key, printable(value)));
  print('\n' + controller_line(cluster->daemon.host, "UP"));
  return 0;
}

int ping(const Style& /*style*/, Words /*words*/) {
  const auto cluster = read_cluster();
  if (cluster) {
    print(controller_line(cluster->daemon.host, "UP"));
    return 0;
  }
  print(controller_line(wire::short_host_name(), "DOWN"));
  print_error(slurm_message(cluster.error()));
  return 1;
}

}  // namespace allot::cli::scontrol
