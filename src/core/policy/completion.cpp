#include "core/policy/completion.h"

#include <map>

#include "base/text/repeats.h"
#include "base/text/strings.h"

namespace allot::core {
namespace {

using Kind = ObjectName::Kind;

ObjectName key_of(const Partition& thing) { return {Kind::partition, thing.name}; }
ObjectName key_of(const PartitionStateChange& thing) { return {Kind::partition, thing.name}; }
ObjectName key_of(const Qos& thing) { return {Kind::qos, to_lower(thing.name)}; }
ObjectName key_of(const Account& thing) { return {Kind::account, to_lower(thing.name)}; }
ObjectName key_of(const User& thing) { return {Kind::user, thing.name}; }
ObjectName key_of(const Reservation& thing) { return {Kind::reservation, thing.name}; }
ObjectName key_of(const Membership& thing) {
  return {Kind::membership, thing.name, to_lower(thing.account), thing.of_group};
}
ObjectName key_of(const Removal& removal) {
  const ObjectName& object = removal.object;
  if (object.kind == Kind::membership)
    return {object.kind, object.name, to_lower(object.account), object.of_group};
  const bool any_case = object.kind == Kind::qos || object.kind == Kind::account;
  return {object.kind, any_case ? to_lower(object.name) : object.name};
}

template <class Thing>
void add_if_missing(std::vector<Thing>& things, const Thing& built_in) {
  const auto same = [&](const Thing& each) { return key_of(each) == key_of(built_in); };
  if (std::none_of(things.begin(), things.end(), same)) things.insert(things.begin(), built_in);
}

template <class Thing>
void overlay(std::vector<Thing>& things, const std::vector<Amendment>& amendments) {
  std::map<ObjectName, std::size_t> places;
  for (const Thing& each : things) places.emplace(key_of(each), places.size());
  for (const Amendment& amendment : amendments) {
    const auto* thing = std::get_if<Thing>(&amendment);
    if (thing == nullptr) continue;
    const auto [place, is_new] = places.try_emplace(key_of(*thing), things.size());
    if (is_new) {
      things.push_back(*thing);
    } else if (things[place->second].line == 0) {
      things[place->second] = *thing;
    }
  }
}

void change_declared_partitions(std::vector<Partition>& partitions,
                                const std::vector<Amendment>& amendments) {
  for (const Amendment& amendment : amendments) {
    const auto* change = std::get_if<PartitionStateChange>(&amendment);
    if (change == nullptr && !std::holds_alternative<Removal>(amendment)) continue;
    const auto found = std::find_if(partitions.begin(), partitions.end(), [&](const Partition& each) {
      return key_of(each) == name_of(amendment);
    });
    if (found == partitions.end()) continue;
    if (change != nullptr) {
      found->state = change->state;
    } else if (found->line == 0 && partitions.size() > 1) {
      partitions.erase(found);
    }
  }
}

// So that a job which takes a whole node with the default passes no limit on memory.
std::uint64_t memory_for_each_cpu(const Partition& partition, const Node& node) {
  const std::uint64_t usable =
      std::min(node.memory_mib, partition.max_memory_per_node_mib.value_or(node.memory_mib));
  return std::max<std::uint64_t>(
      1, std::min(usable / node.cpus(), partition.max_memory_per_cpu_mib.value_or(usable)));
}

void complete_nodes(Site& site) {
  std::map<std::string_view, const Node*> computing;
  std::vector<std::string> all;
  for (const Node& node : site.nodes) {
    if (node.role != NodeRole::compute) continue;
    computing.emplace(node.name, &node);
    all.push_back(node.name);
  }
  const auto keep_known = [&](std::vector<std::string>& names) {
    std::erase_if(names, [&](const std::string& name) { return !computing.contains(name); });
    drop_repeats(names);
  };
  for (Reservation& reservation : site.reservations) keep_known(reservation.nodes);
  for (Partition& partition : site.partitions) {
    if (partition.all_nodes) partition.nodes = all;
    keep_known(partition.nodes);
    std::uint64_t& least = partition.default_memory_per_cpu_mib;
    if (least > 0 || partition.default_memory_per_node_mib) continue;
    for (const std::string& name : partition.nodes) {
      const std::uint64_t each = memory_for_each_cpu(partition, *computing.at(name));
      least = least == 0 ? each : std::min(least, each);
    }
  }
}

void choose_default(std::vector<Partition>& partitions) {
  // The file's word counts most, and then the latest command's.
  Partition* chosen = &partitions.front();
  for (Partition& each : partitions) {
    if (each.is_default && (!chosen->is_default || chosen->line == 0)) chosen = &each;
  }
  for (Partition& each : partitions) each.is_default = &each == chosen;
}

void complete_accounts(Site& site) {
  std::map<std::string, std::string> spellings;
  for (const Account& account : site.accounts) spellings.emplace(to_lower(account.name), account.name);
  const std::string root{kRootAccount};
  for (Account& account : site.accounts) {
    const auto parent = spellings.find(to_lower(account.parent));
    account.parent = parent == spellings.end() ? spellings.at(root) : parent->second;
    if (to_lower(account.name) == root) account.parent.clear();
  }
  std::erase_if(site.memberships,
                [&](const Membership& each) { return !spellings.contains(to_lower(each.account)); });
  for (Membership& each : site.memberships) each.account = spellings.at(to_lower(each.account));
}

// A plain cluster serves jobs in order of submission until something gives it cause to weigh them.
bool weighs_jobs(const Site& site) {
  const std::uint32_t first = site.partitions.front().priority;
  return !site.file.empty() || site.accounts.size() > 1 ||
         std::any_of(site.qos.begin(), site.qos.end(), [](const Qos& each) { return each.priority > 0; }) ||
         std::any_of(site.partitions.begin(), site.partitions.end(),
                     [&](const Partition& each) { return each.priority != first; });
}

}  // namespace

ObjectName name_of(const Amendment& amendment) {
  return std::visit([](const auto& thing) { return key_of(thing); }, amendment);
}

Site site_of(const SiteSource& source, const std::vector<Node>& retired) {
  Site site = source.declared;
  const std::string root{kRootAccount};
  add_if_missing(site.qos, Qos{.name = std::string(kNormalQos), .description = "Normal QOS default"});
  add_if_missing(site.accounts,
                 Account{.name = root, .description = "default root account", .organization = root});
  add_if_missing(site.memberships, Membership{.account = root, .name = root});
  overlay(site.partitions, source.amendments);
  overlay(site.qos, source.amendments);
  overlay(site.accounts, source.amendments);
  overlay(site.memberships, source.amendments);
  overlay(site.users, source.amendments);
  overlay(site.reservations, source.amendments);
  change_declared_partitions(site.partitions, source.amendments);
  complete_nodes(site);
  choose_default(site.partitions);
  complete_accounts(site);
  if (!site.priority && weighs_jobs(site)) site.priority = usual_weights(site.policy);
  site.nodes.insert(site.nodes.end(), retired.begin(), retired.end());
  return site;
}

}  // namespace allot::core
