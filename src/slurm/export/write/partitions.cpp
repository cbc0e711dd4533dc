// The PartitionName lines of slurm.conf.
#include <fmt/core.h>

#include <array>

#include "base/text/hostlist.h"
#include "base/text/strings.h"
#include "slurm/export/write/files.h"
#include "slurm/export/write/settings.h"

namespace allot::slurm::exporting {
namespace {

// Slurm reads no exponent in a weight.
std::string decimal(double value) {
  std::string text = fmt::format("{:.9f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string billing_weights(const std::vector<Weight>& weights) {
  constexpr double kMibInGib = 1024;
  Settings each;
  for (const Weight& weight : weights) {
    const bool is_memory = weight.resource.kind == Resource::Kind::memory;
    each.text(tres_name(weight.resource),
              is_memory ? decimal(weight.each * kMibInGib) + 'G' : decimal(weight.each));
  }
  return each.words.empty() ? "" : '"' + join(each.words, ",") + '"';
}

void add_limits(Settings& line, const Partition& partition) {
  line.time("MaxTime", partition.max_time);
  line.time("DefaultTime", partition.default_time);
  if (partition.min_nodes > 0) line.number("MinNodes", partition.min_nodes);
  line.number("MaxNodes", partition.max_nodes);
  if (partition.default_memory_per_cpu_mib > 0)
    line.number("DefMemPerCPU", partition.default_memory_per_cpu_mib);
  line.number("DefMemPerNode", partition.default_memory_per_node_mib);
  line.number("MaxMemPerCPU", partition.max_memory_per_cpu_mib);
  line.number("MaxMemPerNode", partition.max_memory_per_node_mib);
  if (partition.exclusive) line.text("OverSubscribe", "EXCLUSIVE");
  line.text("QOS", partition.qos);
}

Settings settings_of(const Partition& partition, Preemption preemption) {
  constexpr std::array kStates{"UP", "DOWN", "DRAIN", "INACTIVE"};
  Settings line;
  line.text("PartitionName", partition.name);
  const std::string nodes = partition.nodes.empty() ? "\"\"" : compress_hostlist(partition.nodes);
  line.text("Nodes", partition.all_nodes ? "ALL" : nodes);
  if (partition.is_default) line.text("Default", "YES");
  add_limits(line, partition);
  line.text("AllowGroups", escaped(join(partition.allow_groups, ",")));
  line.list("AllowAccounts", partition.allow_accounts);
  line.list("DenyAccounts", partition.deny_accounts);
  line.list("AllowQos", partition.allow_qos);
  line.list("DenyQos", partition.deny_qos);
  if (partition.tier != 1) line.number("PriorityTier", partition.tier);
  if (partition.priority != 1) line.number("PriorityJobFactor", partition.priority);
  if (preemption == Preemption::by_partition) {
    line.text("PreemptMode", mode_word(partition.preempt_mode));
    if (partition.grace > Seconds{0}) line.seconds("GraceTime", partition.grace);
  }
  line.text("TRESBillingWeights", billing_weights(partition.billing));
  line.text("State", kStates.at(static_cast<std::size_t>(partition.state)));
  return line;
}

}  // namespace

std::string partition_lines(const Translation& work) {
  std::string text;
  for (const Partition& each : work.site.partitions) {
    if (!each.description.empty()) text += comment(each.description);
    text += join(settings_of(each, work.preemption).words, " ") + '\n';
  }
  return text;
}

}  // namespace allot::slurm::exporting
