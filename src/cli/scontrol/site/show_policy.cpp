// `scontrol show partition`, `show reservation` and `show licenses`.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/console.h"
#include "cli/json/document.h"
#include "cli/json/site.h"
#include "cli/listing/job_facts.h"
#include "cli/listing/node_facts.h"
#include "cli/listing/partition_facts.h"
#include "cli/listing/reservation_facts.h"
#include "cli/scontrol/site/json_records.h"
#include "cli/scontrol/site/reservation_edit.h"

namespace allot::cli::scontrol {
namespace {

using fmt::format;
using Lines = std::vector<std::string>;
using Names = std::vector<std::string>;
using Views = std::vector<NodeView>;

Answer<wire::ClusterState> read_cluster() { return ask<wire::ClusterState>(wire::call::QueryCluster{}); }

std::string or_unlimited(std::optional<std::uint64_t> count) {
  return count ? std::to_string(*count) : "UNLIMITED";
}

std::string host_list(const Views& views) { return or_null(compress_hostlist(json::names_of(views))); }

// "AllowQos=ALL", "DenyQos=a", or both keys if both lists have names.
std::string access_text(std::string_view what, const Names& allowed, const Names& denied) {
  Names words;
  if (!allowed.empty() || denied.empty())
    words.push_back(format("Allow{}={}", what, allowed.empty() ? "ALL" : join(allowed, ",")));
  if (!denied.empty()) words.push_back(format("Deny{}={}", what, join(denied, ",")));
  return join(words, " ");
}

// A limit for each CPU bounds what a job can have on a node too, and sites tell their users to look for that.
std::optional<std::uint64_t> most_memory_per_node_mib(const Partition& partition, const Views& views) {
  if (!partition.max_memory_per_cpu_mib || views.empty()) return partition.max_memory_per_node_mib;
  std::uint64_t most = 0;
  for (const NodeView& view : views) {
    const std::uint64_t per_cpu = std::min(*partition.max_memory_per_cpu_mib, view.node->memory_mib);
    most = std::max(most, std::min(view.node->memory_mib, per_cpu * view.node->cpus()));
  }
  return std::min(most, partition.max_memory_per_node_mib.value_or(most));
}

std::string memory_line(const Partition& partition, const Views& views) {
  std::string line = partition.default_memory_per_node_mib || partition.default_memory_per_cpu_mib == 0
                         ? "DefMemPerNode=" + or_unlimited(partition.default_memory_per_node_mib)
                         : format("DefMemPerCPU={}", partition.default_memory_per_cpu_mib);
  if (partition.max_memory_per_cpu_mib) line += format(" MaxMemPerCPU={}", *partition.max_memory_per_cpu_mib);
  return line + " MaxMemPerNode=" + or_unlimited(most_memory_per_node_mib(partition, views));
}

Lines partition_record(const Partition& partition, const Views& views, bool is_default) {
  const Totals all = capacity(views, partition.billing);
  Lines lines{
      "PartitionName=" + partition.name,
      format("{} {} {}", access_text("Groups", partition.allow_groups, {}),
             access_text("Accounts", partition.allow_accounts, partition.deny_accounts),
             access_text("Qos", partition.allow_qos, partition.deny_qos)),
      format("AllocNodes=ALL Default={} QoS={}", is_default ? "YES" : "NO",
             partition.qos.empty() ? "N/A" : partition.qos),
      format("DefaultTime={} DisableRootJobs=NO ExclusiveUser=NO GraceTime={} Hidden=NO",
             partition.default_time ? format_duration(*partition.default_time) : "NONE",
             partition.grace.count()),
      format("MaxNodes={} MaxTime={} MinNodes={} LLN=NO MaxCPUsPerNode=UNLIMITED",
             or_unlimited(partition.max_nodes),
             partition.max_time ? format_duration(*partition.max_time) : "UNLIMITED", partition.min_nodes),
      "Nodes=" + host_list(views),
      format("PriorityJobFactor={} PriorityTier={} RootOnly=NO ReqResv=NO OverSubscribe={}",
             partition.priority, partition.tier, oversubscribe_text(partition)),
      format("OverTimeLimit=NONE PreemptMode={}", preempt_mode_text(partition.preempt_mode)),
      format("State={} TotalCPUs={} TotalNodes={} SelectTypeParameters=NONE", state_name(partition.state),
             all.cpus, all.nodes),
      "JobDefaults=(null)",
      memory_line(partition, views),
      "TRES=" + or_null(tres_text(all)),
  };
  if (!partition.billing.empty())
    lines.push_back("TRESBillingWeights=" + billing_weights_text(partition.billing));
  return lines;
}

Names flag_names(const Reservation& reservation, bool has_all_nodes) {
  Names flags;
  const auto add = [&](bool holds, std::string_view name) {
    if (holds) flags.emplace_back(name);
  };
  add(reservation.maintenance, "MAINT");
  add(reservation.overlap, "OVERLAP");
  add(reservation.ignore_jobs, "IGNORE_JOBS");
  add(reservation.weekly.has_value(), flag_name(repeat_of(reservation)));
  add(reservation.partition.empty(), "SPEC_NODES");
  add(reservation.partition.empty() && has_all_nodes, "ALL_NODES");
  add(reservation.automatic, "MAGNETIC");
  return flags;
}

Lines reservation_record(const ReservationView& view, const Views& nodes, bool has_all_nodes) {
  const Reservation& reservation = *view.reservation;
  std::uint64_t cores = 0;
  for (const NodeView& each : nodes) cores += each.node->cores();
  return {
      format("ReservationName={} StartTime={} EndTime={} Duration={}", reservation.name,
             format_instant(view.window.start), format_instant(view.window.end),
             format_duration(view.duration())),
      format("Nodes={} NodeCnt={} CoreCnt={} Features=(null) PartitionName={} Flags={}", host_list(nodes),
             nodes.size(), cores, or_null(reservation.partition),
             join(flag_names(reservation, has_all_nodes), ",")),
      format("TRES=cpu={}", capacity(nodes).cpus),
      format("Users={} Groups={} Accounts={} Licenses=(null) State={} BurstBuffer=(null) Watts=n/a",
             or_null(join(reservation.users, ",")), or_null(join(reservation.groups, ",")),
             or_null(join(reservation.accounts, ",")), view.state()),
      "MaxStartDelay=(null)",
  };
}

std::uint64_t in_use(const Licence& licence, const wire::ClusterState& cluster) {
  return count_of(cluster.licences_used, {Resource::Kind::licence, licence.name}).value_or(0);
}

// In these three, as in Slurm, an unknown name gives an empty list and is no error.

int show_partitions_as_json(const json::Request& request, const wire::ClusterState& cluster,
                            std::string_view name) {
  const NodeIndex nodes(cluster, wall_clock());
  json::Document document(request, json::Subject::partitions, cluster.site.name);
  for (const Partition& partition : cluster.site.partitions) {
    if (!name.empty() && name != partition.name) continue;
    document.add(
        [&](json::Writer& out) { json::write_partition(out, partition, json::size_of(partition, nodes)); });
  }
  document.finish();
  return 0;
}

int show_reservations_as_json(const json::Request& request, const wire::ClusterState& cluster,
                              std::string_view name) {
  const Instant now = wall_clock();
  const NodeIndex nodes(cluster, now);
  const std::size_t all_nodes = compute_nodes(cluster.site).size();
  json::Document document(request, json::Subject::reservations, cluster.site.name);
  for (const ReservationView& view : reservation_views(cluster, now)) {
    if (!name.empty() && name != view.reservation->name) continue;
    const Views reserved = nodes.among(view.reservation->nodes);
    const Names flags = flag_names(*view.reservation, reserved.size() == all_nodes);
    document.add([&](json::Writer& out) { write_reservation(out, view, reserved, flags); });
  }
  document.finish();
  return 0;
}

int show_licences_as_json(const json::Request& request, const wire::ClusterState& cluster,
                          std::string_view name) {
  json::Document document(request, json::Subject::licences, cluster.site.name);
  for (const Licence& licence : cluster.site.licences) {
    if (!name.empty() && name != licence.name) continue;
    document.add([&](json::Writer& out) { write_licence(out, licence, in_use(licence, cluster)); });
  }
  document.finish();
  return 0;
}

}  // namespace

int show_partitions(const Style& style, std::string_view name) {
  const auto cluster = read_cluster();
  if (!cluster) return complain_of_call(style, "slurm_load_partitions", cluster.error());
  if (style.json) return show_partitions_as_json(*style.json, *cluster, name);
  const NodeIndex nodes(*cluster, wall_clock());
  const Partition* usual = default_partition(cluster->site);
  bool any = false;
  for (const Partition& partition : cluster->site.partitions) {
    if (!name.empty() && name != partition.name) continue;
    print_record(style, partition_record(partition, nodes.among(partition.nodes), &partition == usual));
    any = true;
  }
  return any ? 0 : not_found(style, format("Partition {}", name));
}

int show_reservations(const Style& style, std::string_view name) {
  const auto cluster = read_cluster();
  if (!cluster) return complain_of_call(style, "slurm_load_reservations", cluster.error());
  if (style.json) return show_reservations_as_json(*style.json, *cluster, name);
  const Instant now = wall_clock();
  const NodeIndex nodes(*cluster, now);
  const std::size_t all_nodes = compute_nodes(cluster->site).size();
  bool any = false;
  for (const ReservationView& view : reservation_views(*cluster, now)) {
    if (!name.empty() && name != view.reservation->name) continue;
    const Views reserved = nodes.among(view.reservation->nodes);
    print_record(style, reservation_record(view, reserved, reserved.size() == all_nodes));
    any = true;
  }
  if (!any && !name.empty()) return not_found(style, format("Reservation {}", name));
  if (!any && !style.quiet) print("No reservations in the system\n");
  return 0;
}

// As in Slurm, an unknown name shows nothing and is no error.
int show_licences(const Style& style, std::string_view name) {
  auto cluster = read_cluster();
  if (!cluster) return complain_of_call(style, "slurm_load_licenses", cluster.error());
  if (style.json) return show_licences_as_json(*style.json, *cluster, name);
  std::vector<Licence>& licences = cluster->site.licences;
  if (licences.empty()) print("No licenses configured in Slurm.\n");
  std::sort(licences.begin(), licences.end(),
            [](const Licence& a, const Licence& b) { return a.name < b.name; });
  for (const Licence& licence : licences) {
    if (!name.empty() && name != licence.name) continue;
    const std::uint64_t used = in_use(licence, *cluster);
    print(format("LicenseName={}{}Total={} Used={} Free={} Reserved=0 Remote=no\n", printable(licence.name),
                 style.one_line ? " " : "\n    ", licence.count, used,
                 licence.count - std::min<std::uint64_t>(used, licence.count)));
  }
  return 0;
}

}  // namespace allot::cli::scontrol
