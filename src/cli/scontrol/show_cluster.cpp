// `scontrol show node`, `show partition`, `show config` and `ping`.
#include <fmt/core.h>

#include <map>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "base/version.h"
#include "cli/common/accounts_of_host.h"
#include "cli/common/console.h"
#include "cli/common/refusal_text.h"
#include "cli/listing/job_facts.h"
#include "cli/listing/node_facts.h"
#include "cli/scontrol/words.h"
#include "model/limits.h"
#include "wire/places.h"

namespace allot::cli::scontrol {
namespace {

using fmt::format;
using Lines = std::vector<std::string>;

Answer<wire::ClusterState> read_cluster() { return ask<wire::ClusterState>(wire::call::QueryCluster{}); }

std::string partitions_of(const Site& site, const Node& node) {
  std::vector<std::string> names;
  for (const Partition& partition : site.partitions) {
    if (std::count(partition.nodes.begin(), partition.nodes.end(), node.name) != 0)
      names.push_back(partition.name);
  }
  return join(names, ",");
}

std::string allocated_tres(const wire::NodeState& state) {
  std::vector<std::string> parts;
  if (state.allocated_cpus != 0) parts.push_back(format("cpu={}", state.allocated_cpus));
  if (state.allocated_memory_mib != 0) parts.push_back("mem=" + format_size(state.allocated_memory_mib));
  if (state.allocated_gpus != 0) parts.push_back(format("gres/gpu={}", state.allocated_gpus));
  return join(parts, ",");
}

Totals capacity(const std::vector<NodeView>& views) {
  Totals all{.nodes = static_cast<std::uint32_t>(views.size())};
  for (const NodeView& view : views) {
    all.cpus += view.node->cpus();
    all.memory_mib += view.node->memory_mib;
    all.gpus += static_cast<std::uint32_t>(view.node->gpus.size());
  }
  return all;
}

Lines node_record(const wire::ClusterState& cluster, const NodeView& view, bool details) {
  const Node& node = *view.node;
  const wire::NodeState& state = *view.state;
  const auto& host = state.host;
  const std::string features = or_null(join(node.features, ","));
  Lines lines{
      format("NodeName={} {}CoresPerSocket={} ", node.name, host ? "Arch=" + host->architecture + ' ' : "",
             node.cores_per_socket),
      format("CPUAlloc={0} CPUEfctv={1} CPUTot={1} CPULoad={2}", state.allocated_cpus, node.cpus(),
             host ? load_text(host->load_hundredths) : "N/A"),
      "AvailableFeatures=" + features,
      "ActiveFeatures=" + features,
      "Gres=" + or_null(gres_text(node)),
  };
  if (details) lines.emplace_back("GresDrain=N/A");
  if (details && !node.gpus.empty()) lines.push_back(format("GresUsed=gpu:{}", state.allocated_gpus));
  lines.push_back(format("NodeAddr={0} NodeHostName={0} Version={1}", node.name, kSlurmVersion));
  if (host) lines.push_back("OS=" + host->system + ' ');
  Totals size = capacity({view});
  size.nodes = 0;
  lines.insert(lines.end(),
               {
                   format("RealMemory={} AllocMem={} FreeMem={} Sockets={} Boards=1", node.memory_mib,
                          state.allocated_memory_mib, host ? std::to_string(host->free_memory_mib) : "N/A",
                          node.sockets),
                   format("State={} ThreadsPerCore={} TmpDisk={} Weight=1 Owner=N/A MCS_label=N/A",
                          to_upper(complete_state(view)), node.threads_per_core, node.tmp_disk_mib),
                   "Partitions=" + partitions_of(cluster.site, node) + ' ',
                   format("BootTime={} SlurmdStartTime={}", host ? format_instant(host->booted) : "None",
                          format_instant(cluster.daemon.started)),
                   "LastBusyTime=Unknown",
                   "CfgTRES=" + tres_text(size),
                   "AllocTRES=" + allocated_tres(state),
                   "CapWatts=n/a",
                   "CurrentWatts=0 AveWatts=0",
                   "ExtSensorsJoules=n/s ExtSensorsWatts=0 ExtSensorsTemp=n/s",
               });
  if (!view.is_up()) {
    lines.push_back(format("Reason={} [{}@{}]", state.status.reason, user_name(state.status.reason_user),
                           format_instant(state.status.reason_time)));
  }
  return lines;
}

Lines partition_record(const wire::ClusterState& cluster, const Partition& partition) {
  const Totals all = capacity(node_views(cluster, partition));
  return {
      "PartitionName=" + partition.name,
      "AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL",
      format("AllocNodes=ALL Default={} QoS=N/A",
             &partition == cluster.site.partitions.data() ? "YES" : "NO"),
      "DefaultTime=NONE DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO",
      format("MaxNodes=UNLIMITED MaxTime={} MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED",
             partition.max_time ? format_duration(*partition.max_time) : "UNLIMITED"),
      "Nodes=" + or_null(compress_hostlist(partition.nodes)),
      "PriorityJobFactor=1 PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=NO",
      "OverTimeLimit=NONE PreemptMode=OFF",
      format("State=UP TotalCPUs={} TotalNodes={} SelectTypeParameters=NONE", all.cpus, all.nodes),
      "JobDefaults=(null)",
      format("DefMemPerCPU={} MaxMemPerNode=UNLIMITED", partition.default_memory_per_cpu_mib),
      "TRES=" + or_null(tres_text(all)),
  };
}

// Those of Slurm's parameters that describe how allot behaves, in Slurm's order.
std::vector<std::pair<std::string_view, std::string>> parameters(const wire::ClusterState& cluster) {
  const Site& site = cluster.site;
  const bool has_cgroups = cluster.daemon.containment != wire::Containment::polling;
  const std::string administrator =
      format("{}({})", user_name(site.administrator), number(site.administrator));
  return {
      {"AccountingStorageEnforce", "none"},
      {"AccountingStorageType", "accounting_storage/slurmdbd"},  // what clients take for "sacct works"
      {"ALLOT_VERSION", cluster.daemon.version},
      {"BOOT_TIME", format_instant(cluster.daemon.started)},
      {"ClusterName", site.name},
      {"DefMemPerCPU",
       std::to_string(site.partitions.empty() ? 0 : site.partitions.front().default_memory_per_cpu_mib)},
      {"DisableRootJobs", "No"},
      {"EnforcePartLimits", "ALL"},
      {"FirstJobId", "1"},
      {"JobAcctGatherType", has_cgroups ? "jobacct_gather/cgroup" : "jobacct_gather/linux"},
      {"JobFileAppend", "0"},
      {"JobRequeue", "1"},
      {"KillOnBadExit", "0"},
      {"KillWait", format("{} sec", site.kill_wait.count())},
      {"MaxArraySize", std::to_string(limits::kArrayIndex + 1)},
      {"MaxJobCount", std::to_string(limits::kQueuedJobs)},
      {"MaxMemPerNode", "UNLIMITED"},
      {"MaxStepCount", std::to_string(limits::kStepsPerRun)},
      {"MaxTasksPerNode", std::to_string(limits::kTasksPerNode)},
      {"MinJobAge", format("{} sec", site.min_job_age.count())},
      {"MpiDefault", "none"},
      {"OverTimeLimit", "0 min"},
      {"PreemptMode", "OFF"},
      {"PreemptType", "preempt/none"},
      {"PriorityType", "priority/basic"},
      {"PrivateData", "none"},
      {"ProctrackType", has_cgroups ? "proctrack/cgroup" : "proctrack/linuxproc"},
      {"PropagateResourceLimits", "ALL"},
      {"SchedulerType", "sched/backfill"},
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
}

std::string controller_line(std::string_view host, std::string_view state) {
  return format("Slurmctld(primary) at {} is {}\n", host, state);
}

}  // namespace

int show_nodes(const Style& style, std::string_view hostlist) {
  auto names = expand_hostlist(hostlist);
  if (!names) return complain("Invalid hostlist: " + names.error().message);
  const auto cluster = read_cluster();
  if (!cluster) return complain_of_call(style, "slurm_load_node", cluster.error());
  std::map<std::string_view, NodeView> by_name;
  for (const NodeView& view : node_views(*cluster)) {
    by_name.emplace(view.node->name, view);
    if (hostlist.empty()) names->push_back(view.node->name);
  }
  int status = 0;
  for (const std::string& name : *names) {
    if (const auto found = by_name.find(name); found != by_name.end()) {
      print_record(style, node_record(*cluster, found->second, style.details));
    } else {
      status = not_found(style, "Node " + name);
    }
  }
  return status;
}

int show_partitions(const Style& style, std::string_view name) {
  const auto cluster = read_cluster();
  if (!cluster) return complain_of_call(style, "slurm_load_partitions", cluster.error());
  bool any = false;
  for (const Partition& partition : cluster->site.partitions) {
    if (!name.empty() && name != partition.name) continue;
    print_record(style, partition_record(*cluster, partition));
    any = true;
  }
  return any ? 0 : not_found(style, format("Partition {}", name));
}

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
