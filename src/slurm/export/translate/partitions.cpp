// Who may use a partition, its limits, and preemption.
#include <fmt/core.h>

#include "base/text/sizes.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {
namespace {

// An empty list would let everybody in.
void close_if_empty(Partition& partition, const std::vector<std::string>& allowed) {
  if (allowed.empty()) partition.allow_groups = {"root"};
}

// Slurm ignores a list of the denied beside one of the allowed, and 22.05 counts no account beneath a listed
// one.
void translate_accounts(Translation& work, Partition& partition) {
  const bool by_allowing = !partition.allow_accounts.empty();
  const std::vector<std::string>& declared = by_allowing ? partition.allow_accounts : partition.deny_accounts;
  std::vector<std::string> listed;
  std::vector<std::string> let_in_later;  // by a release that does count those beneath
  for (const Account& account : work.site.accounts) {
    if (!work.rules.is_within(account.name, declared)) continue;
    const bool excluded = by_allowing && work.rules.is_within(account.name, partition.deny_accounts);
    (excluded ? let_in_later : listed).push_back(account.name);
  }
  std::erase_if(let_in_later, [&](const std::string& name) { return !work.rules.is_within(name, listed); });
  const KeyPath key{"partitions", partition.name, by_allowing ? "allow_accounts" : "deny_accounts"};
  if (!let_in_later.empty()) {
    work.notes.push_back(
        {Topic::partition_accounts, key,
         fmt::format("Releases after 22.05 let {} into partition {} along with the account above, "
                     "and no list of accounts can prevent that.",
                     some_of(let_in_later), partition.name),
         "Move them beneath another account, or keep them out with a QOS and DenyQos."});
  }
  if (std::ranges::any_of(listed, [&](const std::string& name) { return !core::lists(declared, name); })) {
    work.notes.push_back(
        {Topic::partition_accounts, key,
         fmt::format("Slurm 22.05 does not count the accounts beneath those that partition {} "
                     "lists, so slurm.conf names each one.",
                     partition.name),
         "On that release, add each new account beneath them to the list."});
  }
  if (by_allowing) close_if_empty(partition, listed);
  partition.deny_accounts.clear();
  (by_allowing ? partition.allow_accounts : partition.deny_accounts) = std::move(listed);
}

void translate_qos(Partition& partition) {
  if (partition.allow_qos.empty()) return;
  const auto denied = std::exchange(partition.deny_qos, {});
  std::erase_if(partition.allow_qos, [&](const std::string& name) { return core::lists(denied, name); });
  close_if_empty(partition, partition.allow_qos);
}

// The most that a job can have on one node under the limit for each CPU.
std::uint64_t reach_mib(const Site& site, const Partition& partition, std::uint64_t per_cpu_mib) {
  const std::set<std::string> names{partition.nodes.begin(), partition.nodes.end()};
  std::uint64_t most = 0;
  for (const Node& node : site.nodes) {
    if (names.contains(node.name))
      most = std::max(most, std::min(node.memory_mib, per_cpu_mib * node.cpus()));
  }
  return most;
}

void translate_memory(Translation& work, Partition& partition) {
  if (!partition.max_memory_per_cpu_mib || !partition.max_memory_per_node_mib) return;
  const std::uint64_t dropped = *partition.max_memory_per_node_mib;
  const std::uint64_t reach = reach_mib(work.site, partition, *partition.max_memory_per_cpu_mib);
  partition.max_memory_per_node_mib.reset();
  work.notes.push_back(
      {Topic::memory_per_node,
       {"partitions", partition.name, "max_memory_per_node"},
       fmt::format(
           "Slurm limits a partition's memory for each CPU or for each node, and not both. Partition {} "
           "keeps the first, which allows {} on a node, and loses the limit of {}.",
           partition.name, format_size_exact(reach), format_size_exact(dropped)),
       fmt::format(
           "{}give the partition a QOS with MaxTRESPerNode=mem={}, which holds where limits are enforced.",
           reach <= dropped ? "Should it get larger nodes, " : "To keep it, ", format_size_exact(dropped))});
}

void note_min_nodes(Translation& work, const Partition& partition) {
  if (partition.min_nodes <= 1) return;
  work.notes.push_back(
      {Topic::submission,
       {"partitions", partition.name, "min_nodes"},
       fmt::format("allot gives a job with no --nodes the {} that partition {} requires. Slurm 22.05 "
                   "does too, but 26.05 refuses the job.",
                   partition.min_nodes, partition.name),
       "Have those jobs give --nodes."});
}

// Who has each limit on time that a job in the partition might be under.
std::map<std::string, std::set<Minutes>> time_limits_in(const Site& site, const Partition& partition) {
  std::map<std::string, std::set<Minutes>> found;
  const auto add = [&](const std::string& holder, const Limits& limits) {
    if (limits.time) found[holder].insert(*limits.time);
  };
  if (const Qos* own = named(site.qos, partition.qos)) add("QOS " + own->name, own->limits);
  if (!found.empty()) return found;  // it replaces the others
  for (const Qos& each : site.qos) {
    const bool allowed = partition.allow_qos.empty() || core::lists(partition.allow_qos, each.name);
    if (allowed && !core::lists(partition.deny_qos, each.name)) add("QOS " + each.name, each.limits);
  }
  for (const Account& each : site.accounts) add("account " + each.name, each.entitlement.limits);
  for (const Membership& each : site.memberships) add("user " + each.name, each.entitlement.limits);
  return found;
}

// Slurm gives a job with no --time the partition's default, or else the limit of its QOS or account. It never
// cuts the one to the other, and refuses the job instead.
void translate_default_time(Translation& work, Partition& partition) {
  const auto limits = time_limits_in(work.site, partition);
  for (const auto& [holder, times] : limits) {
    if (!partition.default_time && *times.rbegin() > partition.max_time.value_or(Minutes::max()))
      partition.default_time = partition.max_time;
  }
  std::vector<std::string> refused;
  for (const auto& [holder, times] : limits) {
    if (*times.begin() < partition.default_time) refused.push_back(holder);
  }
  if (refused.empty()) return;
  work.notes.push_back(
      {Topic::default_time,
       {"partitions", partition.name, "default_time"},
       fmt::format("In partition {}, Slurm refuses a job with no --time if its limit is below the "
                   "DefaultTime, as that of {} is. allot gives the job its limit.",
                   partition.name, some_of(refused)),
       "Have those jobs give --time, or lower DefaultTime."});
}

// A QOS's mode cannot be "off" in Slurm, so nobody may list such a one.
bool preempts_by_qos(Site& site) {
  std::set<std::string> spared;
  for (const Qos& each : site.qos) {
    if (each.preempt_mode == PreemptMode::off) spared.insert(each.name);
  }
  for (Qos& each : site.qos)
    std::erase_if(each.preempts, [&](const std::string& name) { return spared.contains(name); });
  return std::ranges::any_of(site.qos, [](const Qos& each) { return !each.preempts.empty(); });
}

void choose_preemption(Translation& work) {
  auto& partitions = work.site.partitions;
  const auto gives_way = [](const Partition& each) { return each.preempt_mode != PreemptMode::off; };
  if (std::ranges::any_of(partitions, gives_way)) work.preemption = Preemption::by_partition;
  if (!preempts_by_qos(work.site)) return;
  work.preemption = Preemption::by_qos;
  for (const Partition& each : partitions) {
    if (!gives_way(each)) continue;
    work.notes.push_back(
        {Topic::preemption,
         {"partitions", each.name, "when_preempted"},
         fmt::format("Slurm preempts by QOS or by partition, and not both. It will go by QOS, so "
                     "the jobs of partition {} do not give way to a higher tier's.",
                     each.name),
         "Allow that partition only a QOS that the others preempt."});
  }
  if (std::ranges::any_of(partitions,
                          [&](const Partition& each) { return each.tier != partitions[0].tier; })) {
    work.notes.push_back(
        {Topic::preemption,
         {},
         "When Slurm preempts by QOS, it does not promise to spare the jobs of a higher tier.",
         "Deny the higher tiers the QOS that are preempted."});
  }
}

}  // namespace

void translate_partitions(Translation& work) {
  for (Partition& each : work.site.partitions) {
    if (!each.allow_accounts.empty() || !each.deny_accounts.empty()) translate_accounts(work, each);
    translate_qos(each);
    translate_memory(work, each);
    translate_default_time(work, each);
    note_min_nodes(work, each);
  }
  choose_preemption(work);
  if (work.preemption == Preemption::none) return;
  work.notes.push_back(
      {Topic::preemption_signal,
       {},
       "No one setting has every release send a preempted job its --signal as its grace time "
       "begins. slurm.conf has that of 22.05.",
       "On 23.02 or later, uncomment PreemptParameters there."});
  work.notes.push_back(
      {Topic::preemption,
       {},
       "Under Slurm, a preempted script with no srun hears its signal only with --signal=B:..., and "
       "a job that exits in its grace time is not requeued.",
       "Have such scripts use B:, and wait to be stopped once they have saved their state."});
}

}  // namespace allot::slurm::exporting
