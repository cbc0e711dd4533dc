#include "cli/sacctmgr/records.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text/sizes.h"
#include "base/text/strings.h"
#include "cli/common/slurm_words.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr std::string_view kRoot = "root";

struct Directory {
  std::string cluster;
  std::map<std::string, Record> users;
  std::map<std::string, std::set<std::string>> members;  // by account
};

Directory directory_of(const Site& site, std::vector<NamedAssociation> in_use) {
  Directory directory{.cluster = site.name};
  in_use.push_back({std::string(kRoot), std::string(kRoot), true});
  for (const auto& [user, account, administrator] : in_use) {
    // Only root's jobs get an account without asking for one.
    directory.users[user] = {.user = user,
                             .default_account = user == kRoot ? user : "",
                             .admin_level = administrator ? "Administrator" : "None"};
    if (!account.empty()) directory.members[to_lower(account)].insert(user);
  }
  return directory;
}

Record account_record(const std::string& name) {
  return {
      .description = name == kRoot ? "default root account" : name, .account = name, .organization = name};
}

Record with_default_limits(Record record, const std::string& cluster) {
  record.cluster = cluster;
  record.share = "1";
  record.qos = "normal";
  record.qos_id = "1";
  return record;
}

// The account's own, then its users'.
void add_associations(std::vector<Record>& records, const Directory& directory, const std::string& account) {
  Record own = with_default_limits(account_record(account), directory.cluster);
  own.id = std::to_string(records.size() + 1);
  own.parent_id = account == kRoot ? "0" : "1";
  if (account != kRoot) own.parent_name = kRoot;
  records.push_back(own);
  for (const std::string& name : directory.members.at(account)) {
    Record member = own;
    member.id = std::to_string(records.size() + 1);
    member.parent_id = own.id;
    member.parent_name.clear();
    member.user = name;
    member.default_account = directory.users.at(name).default_account;
    member.admin_level = directory.users.at(name).admin_level;
    records.push_back(std::move(member));
  }
}

// In the order of the tree, which has every other account beneath root.
std::vector<Record> associations(const Directory& directory) {
  std::vector<Record> records;
  add_associations(records, directory, std::string(kRoot));
  for (const auto& [account, users] : directory.members) {
    if (account != kRoot) add_associations(records, directory, account);
  }
  return records;
}

std::vector<Record> users(const Directory& directory, bool with_associations) {
  std::vector<Record> records;
  if (!with_associations) {
    for (const auto& [name, record] : directory.users) records.push_back(record);
    return records;
  }
  records = associations(directory);
  std::erase_if(records, [](const Record& record) { return record.user.empty(); });
  std::sort(records.begin(), records.end(), [](const Record& a, const Record& b) {
    return std::tie(a.user, a.account) < std::tie(b.user, b.account);
  });
  return records;
}

std::vector<Record> accounts(const Directory& directory, bool with_associations) {
  std::vector<Record> records;
  if (!with_associations) {
    for (const auto& [name, members] : directory.members) records.push_back(account_record(name));
    return records;
  }
  records = associations(directory);
  std::sort(records.begin(), records.end(), [](const Record& a, const Record& b) {
    return std::tie(a.account, a.user) < std::tie(b.account, b.user);
  });
  return records;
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

Record cluster_record(const wire::ClusterState& cluster) {
  const Totals all = totals_of(cluster.site);
  return with_default_limits({.control_host = cluster.daemon.host,
                              .node_count = std::to_string(all.nodes),
                              .cpu_count = std::to_string(all.cpus),
                              .tres = accounting_tres(all, format_size(all.memory_mib), true)},
                             cluster.site.name);
}

Record qos_record() {
  return {.id = "1",
          .name = "normal",
          .description = "Normal QOS default",
          .priority = "0",
          .grace_time = "00:00:00",
          .preempt_mode = "cluster",
          .usage_factor = "1.000000"};
}

// With the ids that Slurm gives them.
std::vector<Record> tres(const Site& site) {
  std::vector<Record> records;
  for (const std::string_view type : {"cpu", "mem", "energy", "node", "billing", "fs", "vmem", "pages"}) {
    records.push_back({std::to_string(records.size() + 1), type == "fs" ? "disk" : "", std::string(type)});
  }
  if (totals_of(site).gpus > 0) records.push_back({"1001", "gpu", "gres"});
  return records;
}

}  // namespace

std::vector<Record> records_of(Entity entity, bool with_associations, const wire::ClusterState& cluster,
                               std::vector<NamedAssociation> in_use) {
  const Directory directory = directory_of(cluster.site, std::move(in_use));
  switch (entity) {
    case Entity::account: return accounts(directory, with_associations);
    case Entity::association: return associations(directory);
    case Entity::user: return users(directory, with_associations);
    case Entity::cluster: return {cluster_record(cluster)};
    case Entity::qos: return {qos_record()};
    case Entity::tres: break;
  }
  return tres(cluster.site);
}

}  // namespace allot::cli::sacctmgr
