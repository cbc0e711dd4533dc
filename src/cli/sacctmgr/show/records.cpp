#include "cli/sacctmgr/show/records.h"

#include <fmt/core.h>

#include <set>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/sacctmgr/limit_keys.h"
#include "cli/sacctmgr/qos_words.h"
#include "words/slurm_words.h"

namespace allot::cli::sacctmgr {
namespace {

// `normal` first, as in Slurm. A QOS's id is its place here.
std::vector<const Qos*> qos_in_order(const Site& site) {
  std::vector<const Qos*> list;
  for (const Qos& qos : site.qos) list.insert(qos.name == kNormalQos ? list.begin() : list.end(), &qos);
  return list;
}

using QosIds = std::map<std::string, std::string>;

QosIds qos_ids(const Site& site) {
  QosIds ids;
  for (const Qos* qos : qos_in_order(site)) ids.emplace(qos->name, std::to_string(ids.size() + 1));
  return ids;
}

// "MaxWall=14-00:00:00 MaxTRES=node=8 Until=2027-04-01T00:00:00"
std::string exception_text(const User& user) {
  std::vector<std::string> parts;
  for (const std::string_view name : {"MaxWall", "MaxTRES", "MaxJobs", "MaxSubmit", "MaxTRESPU"}) {
    const std::string value = limit_text(user.exception, *find_limit(name));
    if (!value.empty()) parts.push_back(fmt::format("{}={}", name, value));
  }
  if (user.exception_until) parts.push_back("Until=" + format_instant(*user.exception_until));
  return join(parts, " ");
}

Record with_user(Record record, const Holder& holder) {
  record.user = holder.user.name;
  record.default_account = holder.default_account;
  record.admin_level = holder.administrator ? "Administrator" : "None";
  record.blocked = holder.user.blocked.value_or("");
  record.exception = exception_text(holder.user);
  return record;
}

Record account_record(const Account& account) {
  const std::string usual = account.name == kRootAccount ? "default root account" : account.name;
  return {.description = account.description.empty() ? usual : account.description,
          .account = account.name,
          .organization = account.organization.empty() ? account.name : account.organization};
}

Record with_entitlement(Record record, const Entitlement& entitlement, Inheritance inheritance,
                        const QosIds& ids) {
  const bool shows_none = inheritance == Inheritance::hidden && entitlement.qos.empty();
  const auto names = shows_none ? std::vector<std::string>{} : usable_qos(entitlement);
  std::vector<std::string> numbers;
  numbers.reserve(names.size());
  for (const std::string& name : names) numbers.push_back(ids.at(name));
  record.share = std::to_string(entitlement.shares);
  record.qos = join(names, ",");
  record.qos_id = join(numbers, ",");
  record.default_qos = entitlement.default_qos;
  record.limits = entitlement.limits;
  return record;
}

Record member_record(Record of_account, const Member& member, const Directory& directory) {
  const Membership& membership = member.membership;
  of_account.parent_id = of_account.id;
  of_account.parent_name.clear();
  of_account.user = member_label(membership);
  of_account.group = membership.of_group ? membership.name : member.through_group;
  of_account.until = membership.until ? format_instant(*membership.until) : "";
  of_account.membership = &membership;
  if (membership.of_group) return of_account;
  return with_user(std::move(of_account), directory.users().at(membership.name));
}

Totals totals_of(const Site& site) {
  Totals all{.nodes = static_cast<std::uint32_t>(site.nodes.size())};
  for (const Node& node : site.nodes) {
    all.cpus += node.cpus();
    all.memory_mib += node.memory_mib;
    all.gpus += static_cast<std::uint32_t>(node.gpus.size());
  }
  return all;
}

}  // namespace

std::vector<Record> association_records(const Directory& directory, Inheritance inheritance) {
  const QosIds ids = qos_ids(directory.site());
  const bool inherits = inheritance == Inheritance::shown;
  std::map<std::string, std::string> account_ids{{"", "0"}};
  std::vector<Record> records;
  for (const Branch& branch : directory.branches()) {
    const Account& account = branch.account;
    Record own = account_record(account);
    own.cluster = directory.site().name;
    own.id = account_ids[account.name] = std::to_string(records.size() + 1);
    own.parent_id = account_ids.at(account.parent);
    own.parent_name = account.parent;
    records.push_back(
        with_entitlement(own, inherits ? branch.effective : account.entitlement, inheritance, ids));
    for (const Member& member : branch.members) {
      const Entitlement shown =
          inherited(member.membership.entitlement, inherits ? branch.effective : Entitlement{});
      records.push_back(with_entitlement(member_record(own, member, directory), shown, inheritance, ids));
      records.back().id = std::to_string(records.size());
    }
  }
  return records;
}

std::vector<Record> account_records(const Directory& directory) {
  std::vector<Record> records;
  for (const Branch& branch : directory.branches()) records.push_back(account_record(branch.account));
  std::sort(records.begin(), records.end(), [](auto& a, auto& b) { return a.account < b.account; });
  return records;
}

std::vector<Record> user_records(const Directory& directory) {
  std::vector<Record> records;
  for (const auto& [name, holder] : directory.users()) records.push_back(with_user({}, holder));
  return records;
}

std::vector<Record> qos_records(const Site& site) {
  std::vector<Record> records;
  for (const Qos* qos : qos_in_order(site)) {
    const std::string usual = qos->name == kNormalQos ? "Normal QOS default" : qos->name;
    std::vector<std::string> preempts = qos->preempts;
    std::sort(preempts.begin(), preempts.end());
    records.push_back({.id = std::to_string(records.size() + 1),
                       .name = qos->name,
                       .description = qos->description.empty() ? usual : qos->description,
                       .priority = std::to_string(qos->priority),
                       .grace_time = format_duration(qos->grace),
                       .preempt = join(preempts, ","),
                       .preempt_mode = preempt_mode_text(*qos),
                       .flags = join(flag_names(*qos), ","),
                       .usage_factor = fmt::format("{:.6f}", qos->usage_factor),
                       .limits = qos->limits});
  }
  return records;
}

// With the ids that Slurm gives them.
std::vector<Record> tres_records(const Site& site) {
  std::vector<Record> records;
  for (const std::string_view type : {"cpu", "mem", "energy", "node", "billing", "fs", "vmem", "pages"}) {
    records.push_back({std::to_string(records.size() + 1), type == "fs" ? "disk" : "", std::string(type)});
  }
  std::set<std::string> gpus;
  for (const Node& node : site.nodes) {
    for (const std::string& model : node.gpus) gpus.insert({"gpu", model.empty() ? "gpu" : "gpu:" + model});
  }
  int id = 1000;
  for (const std::string& name : gpus) records.push_back({std::to_string(++id), name, "gres"});
  for (const Licence& licence : site.licences)
    records.push_back({std::to_string(++id), licence.name, "license"});
  return records;
}

Record cluster_record(const Directory& directory, const std::string& host) {
  const Site& site = directory.site();
  const Totals all = totals_of(site);
  return with_entitlement({.cluster = site.name,
                           .control_host = host,
                           .node_count = std::to_string(all.nodes),
                           .cpu_count = std::to_string(all.cpus),
                           .tres = accounting_tres(all, format_size(all.memory_mib), true)},
                          directory.branches().front().effective, Inheritance::shown, qos_ids(site));
}

Record transaction_record(const PolicyChange& change, const std::string& cluster) {
  return {.cluster = cluster,
          .time = format_instant(change.time),
          .action = change.action,
          .actor = user_name(change.actor),
          .objects = change.objects,
          .details = change.details};
}

}  // namespace allot::cli::sacctmgr
