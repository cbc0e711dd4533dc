// [partitions.NAME], [partition_defaults] and [billing].
#include "site/bounds.h"
#include "site/read/parts.h"
#include "site/text/amounts.h"
#include "site/text/names.h"

namespace allot::site {
namespace {

Parsed<PartitionState> partition_state(std::string_view text) {
  return one_of(text, {"up", "down", "drain", "inactive"}).map([](std::size_t index) {
    return static_cast<PartitionState>(index);
  });
}

void read_memory(Section& section, Partition& partition) {
  if (section.read("default_memory_per_cpu", partition.default_memory_per_cpu_mib, size_mib))
    partition.default_memory_per_node_mib.reset();
  if (section.read("default_memory_per_node", partition.default_memory_per_node_mib, size_mib))
    partition.default_memory_per_cpu_mib = 0;
  section.refuse_both("default_memory_per_cpu", "default_memory_per_node");
  section.read("max_memory_per_cpu", partition.max_memory_per_cpu_mib, or_unlimited<size_mib>);
  section.read("max_memory_per_node", partition.max_memory_per_node_mib, or_unlimited<size_mib>);
}

void read_access(Section& section, Partition& partition) {
  const Draft& draft = section.draft();
  section.read_restriction("allow_groups", partition.allow_groups, unix_name);
  section.read_restriction("allow_accounts", partition.allow_accounts, folded_name, &draft.accounts);
  section.read_names("deny_accounts", partition.deny_accounts, folded_name, &draft.accounts);
  section.read_restriction("allow_qos", partition.allow_qos, folded_name, &draft.qos);
  section.read_names("deny_qos", partition.deny_qos, folded_name, &draft.qos);
}

// The keys that [partition_defaults] has too.
void read_rules(Section& section, Partition& partition) {
  section.read("state", partition.state, partition_state);
  section.read("max_time", partition.max_time, or_unlimited<time_limit>);
  section.read("default_time", partition.default_time, or_unlimited<time_limit>);
  section.read("min_nodes", partition.min_nodes, count);
  section.read("max_nodes", partition.max_nodes, or_unlimited<positive_count>);
  read_memory(section, partition);
  section.read("exclusive", partition.exclusive, flag);
  read_access(section, partition);
  section.read_name("qos", partition.qos, folded_name, &section.draft().qos);
  section.read("tier", partition.tier, count);
  section.read("priority", partition.priority, count);
  section.read("when_preempted", partition.preempt_mode, preempt_mode);
  section.read("grace", partition.grace, duration);
}

std::size_t bytes_of_lists(const Partition& partition) {
  return (partition.allow_groups.size() + partition.allow_accounts.size() + partition.deny_accounts.size() +
          partition.allow_qos.size() + partition.deny_qos.size() + partition.billing.size()) *
         (sizeof(std::string) + bounds::kNameBytes);
}

}  // namespace

Parsed<PreemptMode> preempt_mode(std::string_view text) {
  return one_of(text, {"off", "cancel", "requeue"}).map([](std::size_t index) {
    return static_cast<PreemptMode>(index);
  });
}

void read_partitions(Section& top) {
  Draft& draft = top.draft();
  Partition defaults;
  read_billing(top, defaults.billing);
  top.read_table("partition_defaults", [&](Section& section) { read_rules(section, defaults); });
  top.require("partitions", R"([partitions.main], followed by nodes = "all")");
  top.read_named("partitions", simple_name, bounds::kRules, [&](const std::string& name, Section& section) {
    Partition partition = draft.afford(bytes_of_lists(defaults), section.place()) ? defaults : Partition{};
    partition.name = name;
    partition.line = section.place().line;
    partition.all_nodes = read_node_list(section, "nodes", partition.nodes);
    section.require("nodes", R"(nodes = "n[01-16]" or nodes = "all")");
    section.read("description", partition.description, prose);
    section.read("default", partition.is_default, flag);
    read_rules(section, partition);
    read_billing(section, partition.billing);
    draft.site.partitions.push_back(std::move(partition));
  });
}

}  // namespace allot::site
