// PartitionName lines.
#include <algorithm>
#include <cmath>

#include "base/text/strings.h"
#include "slurm/import/convert/catalogue.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

std::optional<std::uint64_t> read_amount_mib(Fields& fields, const Setting* setting) {
  std::uint64_t mib = 0;
  if (setting != nullptr && !means_no_limit(setting->value)) fields.read(setting, mib, memory_mib);
  return mib > 0 ? std::optional{mib} : std::nullopt;
}

struct MemoryRule {
  std::optional<std::uint64_t> per_cpu_mib;
  std::optional<std::uint64_t> per_node_mib;
};

// Slurm keeps one of the two, and prefers that for a node.
std::optional<MemoryRule> read_memory_rule(Fields& fields, const std::string& prefix) {
  const Setting* per_cpu = fields.take(prefix + "CPU");
  const auto per_node_mib = read_amount_mib(fields, fields.take(prefix + "Node"));
  const auto per_cpu_mib = read_amount_mib(fields, per_cpu);
  if (per_node_mib && per_cpu_mib)
    fields.omit(*per_cpu, Loss::none, "Slurm ignores it beside " + prefix + "Node");
  if (per_node_mib) return MemoryRule{.per_node_mib = per_node_mib};
  return per_cpu_mib ? std::optional{MemoryRule{per_cpu_mib}} : std::nullopt;
}

Result<PartitionState> partition_state(std::string_view text) {
  using enum PartitionState;
  for (const auto& [name, state] :
       {std::pair{"up", up}, {"down", down}, {"drain", drain}, {"inactive", inactive}}) {
    if (equals_ignoring_case(text, name)) return state;
  }
  return fail("write UP, DOWN, DRAIN or INACTIVE");
}

// "0.25G" is for each 1024 of what is counted, and memory is counted in MiB.
Result<double> weight_of(std::string_view text, bool of_memory) {
  const std::size_t unit =
      text.empty() ? std::string_view::npos : std::string_view{"KMGTP"}.find(to_upper(text).back());
  if (unit == std::string_view::npos) return real_number(text);
  const int power = static_cast<int>(unit) + (of_memory ? -1 : 1);
  return real_number(text.substr(0, text.size() - 1)).map([&](double each) {
    return std::ldexp(each, -10 * power);
  });
}

void read_billing(Fields& fields, Partition& partition) {
  const Setting* weights = fields.take("TRESBillingWeights");
  if (weights == nullptr || weights->value.empty()) return;
  std::map<Resource, double> found{{{Resource::Kind::cpu}, 0}};
  for (const std::string& item : items_of(weights->value)) {
    const auto [name, amount] = cut(item, '=');
    const auto resource = parse_tres_name(trim(name));
    if (!resource || resource->kind == Resource::Kind::billing) {
      fields.omit(*weights, Loss::scheduling, "allot does not bill that resource", item);
      continue;
    }
    const auto each = weight_of(trim(amount.value_or("")), resource->kind == Resource::Kind::memory);
    if (!each) return fields.refuse(*weights, "write it as in CPU=1,Mem=0.25G");
    found[*resource] = *each;
  }
  for (const auto& [resource, each] : found) partition.billing.push_back({resource, each});
}

void read_sharing(Fields& fields, Partition& partition) {
  for (const Setting* setting : {fields.take("OverSubscribe Shared"), fields.take("Exclusive")}) {
    if (setting == nullptr || is_among(setting->value, "NO,FORCE:1,YES:1")) continue;
    if (is_among(setting->value, "EXCLUSIVE,NODE")) {
      partition.exclusive = true;
    } else {
      fields.omit(*setting, Loss::scheduling, "in allot a job has its own cores, or else whole nodes");
    }
  }
}

// Slurm ignores whom a partition denies if it says whom it allows.
void read_access(Fields& fields, const std::string& what, const Names& known, std::string_view why,
                 std::vector<std::string>& allowed, std::vector<std::string>& denied) {
  const Setting* list = fields.take("Allow" + what);
  const bool allows_some =
      list != nullptr && !list->value.empty() && !equals_ignoring_case(list->value, "ALL");
  if (allows_some) fields.omit_all("Deny" + what, Loss::none, "Slurm ignores it beside Allow" + what);
  if (!allows_some) list = fields.take("Deny" + what);
  if (list == nullptr) return;
  std::vector<std::string>& names = allows_some ? allowed : denied;
  names = items_of(to_lower(list->value));
  const bool opens = allows_some && std::ranges::none_of(
                                        names, [&](const std::string& name) { return known.contains(name); });
  fields.keep_known(*list, names, known,
                    std::string{why} + (opens ? ", so the partition is open to all" : ""));
}

// In allot an account counts with those beneath it, and in Slurm 22.05 only by its own name.
void note_subaccounts(const Conversion& conversion, Fields& fields,
                      const std::vector<std::string>& accounts) {
  if (accounts.empty() || !conversion.traits.version.starts_with("22.")) return;
  const Names listed{accounts.begin(), accounts.end()};
  const auto is_implied = [&](const Account& each) {
    return listed.contains(each.parent) && !listed.contains(each.name);
  };
  if (std::ranges::any_of(conversion.site.accounts, is_implied))
    fields.remark("A list of accounts without their subaccounts", Loss::scheduling,
                  "allot counts those beneath an account too");
}

void read_users(Conversion& conversion, Fields& fields, Partition& partition) {
  if (const Setting* groups = fields.take("AllowGroups");
      groups != nullptr && !equals_ignoring_case(groups->value, "ALL"))
    partition.allow_groups = items_of(groups->value);
  read_access(fields, "Accounts", conversion.accounts, kNoSuchAccount, partition.allow_accounts,
              partition.deny_accounts);
  note_subaccounts(conversion, fields,
                   partition.allow_accounts.empty() ? partition.deny_accounts : partition.allow_accounts);
  read_access(fields, "Qos", conversion.qos, kNoSuchQos, partition.allow_qos, partition.deny_qos);
  const Setting* qos = fields.take("QOS");
  if (qos == nullptr || qos->value.empty()) return;
  if (conversion.qos.contains(to_lower(qos->value))) {
    partition.qos = to_lower(qos->value);
  } else {
    fields.omit(*qos, Loss::scheduling, kNoSuchQos);
  }
}

void read_ranking(Fields& fields, const Regime& regime, Partition& partition) {
  if (fields.read("Priority", partition.tier, whole_number)) partition.priority = partition.tier;
  fields.read("PriorityTier", partition.tier, whole_number);
  fields.read("PriorityJobFactor", partition.priority, whole_number);
  if (regime.preemption != Regime::Preemption::by_partition)
    return fields.omit_all("PreemptMode GraceTime", Loss::none,
                           "it has no effect without preempt/partition_prio");
  fields.read("GraceTime", partition.grace, seconds);
  partition.preempt_mode = regime.preempt_mode;
  const Setting* mode = fields.take("PreemptMode");
  if (mode == nullptr) return;
  partition.preempt_mode = preempt_mode(mode->value).value_or(PreemptMode::off);
  if (!preempt_mode(mode->value)) fields.omit(*mode, Loss::scheduling, kNoSuspending);
}

Partition partition_of(Conversion& conversion, const Regime& regime, const Record& record) {
  Fields fields{conversion, Subject::Kind::partition, record};
  Partition partition = regime.partition;
  partition.name = record.name;
  partition.all_nodes = is_among("ALL", record.value("Nodes")) || is_among("ALL", record.value("NodeSets"));
  fields.take("NodeSets");
  if (const Setting* nodes = fields.take("Nodes"))
    partition.nodes = read_node_list(conversion, fields, *nodes);
  fields.read("Default", partition.is_default, yes_or_no);
  fields.read("State", partition.state, partition_state);
  fields.read("MaxTime", partition.max_time, time_limit);
  fields.read("DefaultTime", partition.default_time, time_limit);
  fields.read("MinNodes", partition.min_nodes, whole_number);
  fields.read("MaxNodes", partition.max_nodes, count_limit);
  read_memory_rules(fields, partition);
  read_sharing(fields, partition);
  read_users(conversion, fields, partition);
  read_ranking(fields, regime, partition);
  read_billing(fields, partition);
  if (conversion.traits.schedules_memory && partition.default_memory_per_cpu_mib == 0 &&
      !partition.default_memory_per_node_mib)
    fields.remark("No default memory", Loss::behaviour,
                  "a job that asks for none gets its CPUs' share, and not the whole node's");
  fields.finish();
  return partition;
}

// Slurm takes the last that claims to be the default, and may have none.
void settle_default(Conversion& conversion) {
  std::vector<Partition>& partitions = conversion.site.partitions;
  bool found = false;
  for (std::size_t at = partitions.size(); at-- > 0;) {
    if (!partitions[at].is_default || !std::exchange(found, true)) continue;
    partitions[at].is_default = false;
    const Record& record = conversion.records->partitions[at];
    Fields{conversion, Subject::Kind::partition, record}.omit(*record.find("Default"), Loss::none,
                                                              kOverridden);
  }
  if (found || partitions.empty()) return;
  Fields{conversion, Subject::Kind::cluster, conversion.records->conf}.remark(
      "No default partition", Loss::behaviour, "a job that names none goes to the first, and is not refused");
}

}  // namespace

void read_memory_rules(Fields& fields, Partition& partition) {
  if (const auto usual = read_memory_rule(fields, "DefMemPer")) {
    partition.default_memory_per_cpu_mib = usual->per_cpu_mib.value_or(0);
    partition.default_memory_per_node_mib = usual->per_node_mib;
  }
  if (const auto most = read_memory_rule(fields, "MaxMemPer")) {
    partition.max_memory_per_cpu_mib = most->per_cpu_mib;
    partition.max_memory_per_node_mib = most->per_node_mib;
  }
}

void convert_partitions(Conversion& conversion, const Regime& regime) {
  std::vector<Partition>& partitions = conversion.site.partitions;
  std::uint32_t highest_tier = 0;
  for (const Record& record : conversion.records->partitions) {
    partitions.push_back(partition_of(conversion, regime, record));
    highest_tier = std::max(highest_tier, partitions.back().tier);
  }
  for (Partition& partition : partitions) {
    if (partition.tier == highest_tier) partition.preempt_mode = PreemptMode::off;  // nothing can preempt it
  }
  settle_default(conversion);
}

}  // namespace allot::slurm
