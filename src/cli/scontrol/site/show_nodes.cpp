// `scontrol show node`.
#include <fmt/core.h>

#include <map>

#include "base/text/hostlist.h"
#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "base/version.h"
#include "cli/common/accounts_of_host.h"
#include "cli/json/document.h"
#include "cli/listing/job_facts.h"
#include "cli/listing/node_measures.h"
#include "cli/scontrol/site/json_records.h"
#include "cli/scontrol/words.h"

namespace allot::cli::scontrol {
namespace {

using fmt::format;
using Lines = std::vector<std::string>;

using Partitions = std::vector<const Partition*>;

std::map<std::string_view, Partitions> partitions_by_node(const Site& site) {
  std::map<std::string_view, Partitions> by_node;
  for (const Partition& partition : site.partitions) {
    for (const std::string& node : partition.nodes) by_node[node].push_back(&partition);
  }
  return by_node;
}

std::vector<std::string> names_of(const Partitions& partitions) {
  std::vector<std::string> names;
  names.reserve(partitions.size());
  for (const Partition* partition : partitions) names.push_back(partition->name);
  return names;
}

// Its billing is the highest that any of its partitions would charge for it.
std::string configured_tres(const NodeView& view, const Partitions& partitions) {
  Totals size = capacity({view});
  size.nodes = 0;
  if (!partitions.empty()) size.billing = 0;
  for (const Partition* partition : partitions)
    size.billing = std::max(size.billing, capacity({view}, partition->billing).billing);
  return tres_text(size);
}

std::string allocated_tres(const wire::NodeState& state) {
  std::vector<std::string> parts;
  if (state.allocated_cpus != 0) parts.push_back(format("cpu={}", state.allocated_cpus));
  if (state.allocated_memory_mib != 0) parts.push_back("mem=" + format_size(state.allocated_memory_mib));
  if (state.allocated_gpus != 0) parts.push_back(format("gres/gpu={}", state.allocated_gpus));
  return join(parts, ",");
}

// Clients read `Version` to learn which Slurm they face, so the agent's own release has a key to itself.
std::string address_line(const NodeView& view) {
  const std::string& address = view.state->address;
  const std::size_t colon = address.rfind(':');
  std::string line = format("NodeAddr={} NodeHostName={}",
                            address.empty() ? view.node->name : address.substr(0, colon), view.node->name);
  if (colon != std::string::npos) line += " Port=" + address.substr(colon + 1);
  line += format(" Version={}", kSlurmVersion);
  return view.state->release.empty() ? line : line + " AllotVersion=" + view.state->release;
}

// Slurm has none of these keys.
std::string activity_line(const NodeView& view) {
  using namespace measures;
  return format("CPUsBusy={} GPUsBusy={} AvailMem={} NetIn={} NetOut={}", text_of(cpu_percent(view)),
                text_of(gpu_percent(view)), text_of(available_memory_mib(view)),
                text_of(received_bytes_per_s(view)), text_of(sent_bytes_per_s(view)));
}

std::optional<Instant> agent_start(const wire::ClusterState& cluster, const NodeView& view) {
  if (view.state->agent_started) return view.state->agent_started;
  return view.status().silent_since ? std::nullopt : std::optional{cluster.daemon.started};
}

Lines node_record(const wire::ClusterState& cluster, const NodeView& view, const Partitions& partitions,
                  bool details) {
  const Node& node = *view.node;
  const wire::NodeState& state = *view.state;
  const auto& host = state.host;
  const auto load = measures::load_hundredths(view);
  const std::string features = or_null(join(node.features, ","));
  const auto started = agent_start(cluster, view);
  Lines lines{
      format("NodeName={} {}CoresPerSocket={} ", node.name, host ? "Arch=" + host->architecture + ' ' : "",
             node.cores_per_socket),
      format("CPUAlloc={0} CPUEfctv={1} CPUTot={1} CPULoad={2}", state.allocated_cpus, node.cpus(),
             load ? load_text(*load) : "N/A"),
      "AvailableFeatures=" + features,
      "ActiveFeatures=" + features,
      "Gres=" + or_null(gres_text(node)),
  };
  if (details) lines.emplace_back("GresDrain=N/A");
  if (details && !node.gpus.empty()) lines.push_back("GresUsed=" + gres_used_text(view));
  if (details) lines.push_back(activity_line(view));
  lines.push_back(address_line(view));
  if (host) lines.push_back("OS=" + host->system + ' ');
  lines.insert(lines.end(),
               {
                   format("RealMemory={} AllocMem={} FreeMem={} Sockets={} Boards=1", node.memory_mib,
                          state.allocated_memory_mib, measures::text_of(measures::free_memory_mib(view)),
                          node.sockets),
                   format("State={} ThreadsPerCore={} TmpDisk={} Weight=1 Owner=N/A MCS_label=N/A",
                          to_upper(complete_state(view)), node.threads_per_core, node.tmp_disk_mib),
               });
  if (const auto& reboot = view.status().reboot; reboot && reboot->next_state)
    lines.emplace_back(reboot->next_state == Availability::up ? "NextState=RESUME" : "NextState=DOWN");
  if (!partitions.empty()) lines.push_back("Partitions=" + join(names_of(partitions), ",") + ' ');
  lines.insert(lines.end(),
               {
                   format("BootTime={} SlurmdStartTime={}", host ? format_instant(host->booted) : "None",
                          started ? format_instant(*started) : "None"),
                   "LastBusyTime=Unknown",
                   "CfgTRES=" + configured_tres(view, partitions),
                   "AllocTRES=" + allocated_tres(state),
                   "CapWatts=n/a",
                   "CurrentWatts=0 AveWatts=0",
                   "ExtSensorsJoules=n/s ExtSensorsWatts=0 ExtSensorsTemp=n/s",
               });
  if (const auto why = shown_reason(view))
    lines.push_back(
        format("Reason={} [{}@{}]", why->reason, user_name(why->user), format_instant(why->time)));
  for (const NodeMark& mark : view.status().marks) {
    if (mark.reason != view.status().reason) lines.push_back("OtherReason=" + mark.reason);
  }
  if (!node.description.empty()) lines.push_back("Comment=" + node.description);
  if (const std::string extra = extra_text(node); !extra.empty()) lines.push_back("Extra=" + extra);
  return lines;
}

// As in Slurm, a name that is no node's is passed over.
int show_as_json(const json::Request& request, const wire::ClusterState& cluster,
                 const std::vector<NodeView>& views) {
  auto by_node = partitions_by_node(cluster.site);
  json::Document document(request, json::Subject::nodes, cluster.site.name);
  for (const NodeView& view : views) {
    const Partitions& partitions = by_node[view.node->name];
    const NodeSummary summary{names_of(partitions), configured_tres(view, partitions),
                              allocated_tres(*view.state), agent_start(cluster, view)};
    document.add([&](json::Writer& out) { write_node(out, view, summary); });
  }
  document.finish();
  return 0;
}

}  // namespace

int show_nodes(const Style& style, std::string_view hostlist) {
  auto names = expand_hostlist(hostlist);
  if (!names) return complain("Invalid hostlist: " + names.error().message);
  const auto cluster = ask<wire::ClusterState>(wire::call::QueryCluster{});
  if (!cluster) return complain_of_call(style, "slurm_load_node", cluster.error());
  const NodeIndex nodes(*cluster, wall_clock());
  if (hostlist.empty()) {
    for (const NodeView& view : nodes.all()) names->push_back(view.node->name);
  }
  if (style.json) return show_as_json(*style.json, *cluster, nodes.among(*names));
  auto partitions = partitions_by_node(cluster->site);
  int status = 0;
  for (const std::string& name : *names) {
    if (const NodeView* view = nodes.find(name)) {
      print_record(style, node_record(*cluster, *view, partitions[view->node->name], style.details));
    } else {
      status = not_found(style, "Node " + name);
    }
  }
  return status;
}

}  // namespace allot::cli::scontrol
