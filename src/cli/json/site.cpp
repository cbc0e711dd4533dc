#include "cli/json/site.h"

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "cli/json/values.h"
#include "cli/listing/job_facts.h"
#include "cli/listing/partition_facts.h"
#include "cli/scontrol/site/values.h"

namespace allot::cli::json {
namespace {

void write_access(Writer& out, const Partition& partition) {
  out.text("accounts/allowed", join(partition.allow_accounts, ","));
  out.text("accounts/deny", join(partition.deny_accounts, ","));
  out.text("groups/allowed", join(partition.allow_groups, ","));
  out.text("qos/allowed", join(partition.allow_qos, ","));
  out.text("qos/deny", join(partition.deny_qos, ","));
  out.text("qos/assigned", partition.qos);
}

// With neither amount, Slurm has 0 for each node.
void write_memory(Writer& out, std::optional<std::uint64_t> per_cpu_mib,
                  std::optional<std::uint64_t> per_node_mib) {
  out.integer("memory_per_cpu", 0);  // Slurm leaves this older member at 0
  amount(out, "partition_memory_per_cpu", per_cpu_mib);
  amount(out, "partition_memory_per_node", per_cpu_mib ? per_node_mib : per_node_mib.value_or(0));
}

void write_defaults(Writer& out, const Partition& partition) {
  const bool per_cpu = !partition.default_memory_per_node_mib && partition.default_memory_per_cpu_mib != 0;
  write_memory(out, per_cpu ? std::optional{partition.default_memory_per_cpu_mib} : std::nullopt,
               partition.default_memory_per_node_mib);
  amount(out, "time", minutes(partition.default_time));
  out.text("job", "");
}

void write_maximums(Writer& out, const Partition& partition) {
  write_memory(out, partition.max_memory_per_cpu_mib, partition.max_memory_per_node_mib);
  limit(out, "nodes", partition.max_nodes);
  limit(out, "time", minutes(partition.max_time));
  limit(out, "cpus_per_node", std::nullopt);
  limit(out, "cpus_per_socket", std::nullopt);
  unset_amounts(out, {"over_time_limit"});
  zeros(out, {"shares", "oversubscribe/jobs"});
  empty_lists(out, {"oversubscribe/flags"});
}

}  // namespace

std::vector<std::string> node_state_names(const NodeView& view) {
  const std::string state = to_upper(complete_state(view));
  const auto names = split(state, '+');
  return {names.begin(), names.end()};
}

std::vector<std::string> names_of(const std::vector<NodeView>& nodes) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const NodeView& view : nodes) names.push_back(view.node->name);
  return names;
}

Endpoint endpoint_of(const NodeView& view) {
  const std::string& address = view.state->address;
  const std::size_t colon = address.rfind(':');
  if (colon == std::string::npos) return {address.empty() ? view.node->name : address};
  return {address.substr(0, colon), parse_u32(address.substr(colon + 1)).value_or(0)};
}

PartitionSize size_of(const Partition& partition, const NodeIndex& index) {
  const std::vector<NodeView> nodes = index.among(partition.nodes);
  return {compress_hostlist(names_of(nodes)), capacity(nodes, partition.billing)};
}

void write_partition(Writer& out, const Partition& partition, const PartitionSize& size) {
  const Totals& all = size.all;
  const bool preempts = partition.preempt_mode != PreemptMode::off;
  out.text("name", partition.name);
  out.list("flags", [&] {
    if (partition.is_default) out.text({}, "DEFAULT");
  });
  out.texts("partition/state", {std::string(state_name(partition.state))});
  out.text("partition/exclusive", partition.exclusive ? "NODE" : "NO");
  out.text("partition/oversubscribe", "NO");
  out.text("nodes/configured", size.hostlist);
  out.integer("nodes/total", all.nodes);
  out.text("nodes/allowed_allocation", "");
  out.text("node_sets", partition.all_nodes ? "ALL" : "");
  out.integer("cpus/total", all.cpus);
  empty_lists(out, {"cpus/task_binding"});
  out.text("tres/configured", tres_text(all));
  out.text("tres/billing_weights", scontrol::billing_weights_text(partition.billing));
  write_access(out, partition);
  out.object("defaults", [&] { write_defaults(out, partition); });
  out.object("maximums", [&] { write_maximums(out, partition); });
  out.integer("minimums/nodes", partition.min_nodes);
  out.integer("priority/job_factor", partition.priority);
  out.integer("priority/tier", partition.tier);
  out.texts("preempt_mode", {std::string(preempts ? preempt_mode_text(partition.preempt_mode) : "DISABLED")});
  out.integer("grace_time", partition.grace.count());
  out.texts("select_type", {"NONE"});
  empty_texts(out, {"alternate", "cluster", "topology"});
  unset_amounts(out, {"timeouts/resume", "timeouts/suspend", "suspend_time"});
}

}  // namespace allot::cli::json
