// Limits that promise more than something else allows.
#include <fmt/core.h>

#include "base/among.h"
#include "site/check/checks.h"
#include "site/text/amounts.h"

namespace allot::site {
namespace {

using Kind = Resource::Kind;

std::string_view key_of(Kind kind) {
  switch (kind) {
    case Kind::cpu: return "cpus";
    case Kind::memory: return "memory";
    case Kind::node: return "nodes";
    case Kind::billing: return "billing";
    case Kind::gpu: return "gpus";
    case Kind::licence: break;
  }
  return "licences";
}

std::string spell(const Resource& resource, std::uint64_t amount) {
  return resource.kind == Kind::memory ? spell_size(amount) : std::to_string(amount);
}

Quantities capacity_of(const Site& site) {
  std::map<Resource, std::uint64_t> sums{{{Kind::gpu}, 0}};
  for (const Node& node : site.nodes) {
    if (node.role != NodeRole::compute) continue;
    sums[{Kind::cpu}] += node.cpus();
    sums[{Kind::memory}] += node.memory_mib;
    sums[{Kind::node}] += 1;
    sums[{Kind::gpu}] += node.gpus.size();
    for (const std::string& model : node.gpus) ++sums[{Kind::gpu, model}];
  }
  for (const Licence& licence : site.licences) sums[{Kind::licence, licence.name}] = licence.count;
  Quantities capacity;
  for (const auto& [resource, sum] : sums) capacity.push_back({resource, sum});
  return capacity;
}

// Warns of each of `limits`, which are at `path`, that is above its like in `ceiling`.
void check_within(Draft& draft, const Quantities& limits, const std::string& path, const Quantities& ceiling,
                  std::string_view whose) {
  for (const auto& [resource, amount] : limits) {
    const auto most = count_of(ceiling, resource);
    if (!most || amount <= *most) continue;
    const std::string key = fmt::format("{}.{}{}{}", path, key_of(resource.kind),
                                        resource.name.empty() ? "" : ".", resource.name);
    draft.findings.warning(draft.place(key),
                           fmt::format("nothing can reach {}, {}: {} {}", key, spell(resource, amount), whose,
                                       spell(resource, *most)),
                           "lower the limit, or remove it");
  }
}

void check_amounts(Draft& draft, const Limits& limits, const std::string& path, const Quantities& capacity) {
  check_within(draft, limits.per_job, path + ".per_job", limits.per_user.resources, "per_user allows");
  check_within(draft, limits.per_job, path + ".per_job", limits.total.resources, "total allows");
  check_within(draft, limits.per_user.resources, path + ".per_user", limits.total.resources, "total allows");
  check_within(draft, limits.per_job, path + ".per_job", capacity, "the site has");
  check_within(draft, limits.per_user.resources, path + ".per_user", capacity, "the site has");
  check_within(draft, limits.per_account.resources, path + ".per_account", capacity, "the site has");
  check_within(draft, limits.total.resources, path + ".total", capacity, "the site has");
}

void check_against_partitions(Draft& draft, const Qos& qos) {
  std::optional<Minutes> longest;
  for (const Partition& partition : draft.site.partitions) {
    const bool allowed = (partition.allow_qos.empty() || is_among(qos.name, partition.allow_qos)) &&
                         !is_among(qos.name, partition.deny_qos);
    if (allowed || partition.qos == qos.name)
      longest = std::max(longest.value_or(Minutes{0}), partition.max_time.value_or(Minutes::max()));
  }
  if (!longest) {
    draft.findings.warning(draft.place("qos." + qos.name),
                           fmt::format("no partition allows QOS {}", qos.name),
                           "add it to a partition's allow_qos");
  } else if (qos.limits.time > longest && !qos.over_partition_time) {
    draft.findings.warning(draft.place("qos." + qos.name + ".max_time"),
                           fmt::format("QOS {} allows {}, but no partition that takes it allows more than {}",
                                       qos.name, spell_duration(*qos.limits.time), spell_duration(*longest)),
                           "lower it, or add over_partition_time = true");
  }
}

// A partition whose every QOS allows less than its jobs need, or are given by default.
void check_against_qos(Draft& draft, const Partition& partition) {
  if (partition.allow_qos.empty()) return;
  std::uint64_t most_nodes = 0;
  Minutes longest{0};
  for (const std::string& name : partition.allow_qos) {
    const Qos* qos = named(draft.site.qos, name);
    if (qos == nullptr) return;
    most_nodes = std::max(most_nodes, count_of(qos->limits.per_job, {Kind::node}).value_or(UINT64_MAX));
    longest = std::max(longest, qos->limits.time.value_or(Minutes::max()));
  }
  const auto warn = [&](std::string_view key, std::string_view value, std::string_view most) {
    draft.findings.warning(draft.place(fmt::format("partitions.{}.{}", partition.name, key)),
                           fmt::format("partition {}: {} is {}, but no QOS that it takes allows more than {}",
                                       partition.name, key, value, most),
                           fmt::format("lower {}, or raise the QOS's limit", key));
  };
  if (partition.min_nodes > most_nodes)
    warn("min_nodes", std::to_string(partition.min_nodes), std::to_string(most_nodes));
  if (partition.default_time > longest)
    warn("default_time", spell_duration(*partition.default_time), spell_duration(longest));
}

void check_within_parents(const Checking& checking, const Account& account) {
  if (account.entitlement.limits.total.resources.empty()) return;
  for (const Account* above : checking.tree.lineage(account.parent)) {
    check_within(checking.draft, account.entitlement.limits.total.resources,
                 "accounts." + account.name + ".total", above->entitlement.limits.total.resources,
                 "account " + above->name + " allows");
  }
}

// To write "unlimited" is to leave the key out, which lets the limit of an account above hold.
void check_unlimited(Draft& draft, const std::string& owner, const std::vector<const Account*>& above) {
  const std::string prefix = owner + '.';
  for (auto path = draft.unlimited.lower_bound(prefix);
       path != draft.unlimited.end() && path->starts_with(prefix); ++path) {
    const std::string key = path->substr(prefix.size());
    const auto limiter = std::find_if(above.begin(), above.end(), [&](const Account* account) {
      const std::string theirs = fmt::format("accounts.{}.{}", account->name, key);
      return draft.places.contains(theirs) && !draft.unlimited.contains(theirs);
    });
    if (limiter == above.end() || key.starts_with("total")) continue;
    draft.findings.warning(
        draft.place(*path),
        fmt::format("\"unlimited\" does not lift the {} of account {}", key, (*limiter)->name),
        "write a figure that is high enough");
  }
}

void check_nothing_is_lifted(const Checking& checking) {
  Draft& draft = checking.draft;
  constexpr std::size_t kMostAccounts = 100;  // that each QOS is compared with
  std::vector<const Account*> limiting;
  for (const Account& account : draft.site.accounts) {
    check_unlimited(draft, "accounts." + account.name, checking.tree.lineage(account.parent));
    const std::string path = "accounts." + account.name;
    const auto sets = [&](const char* key) { return draft.places.contains(path + key); };
    if (limiting.size() < kMostAccounts && (sets(".max_time") || sets(".per_job") || sets(".per_user")))
      limiting.push_back(&account);
  }
  for (const Membership& member : draft.site.memberships)
    check_unlimited(draft, path_of(member), checking.tree.lineage(member.account));
  for (const Qos& qos : draft.site.qos) check_unlimited(draft, "qos." + qos.name, limiting);
}

}  // namespace

void check_limits(const Checking& checking) {
  Draft& draft = checking.draft;
  const Site& site = draft.site;
  const Quantities capacity = checking.is_whole ? capacity_of(site) : Quantities{};
  for (const Qos& qos : site.qos) {
    check_amounts(draft, qos.limits, "qos." + qos.name, capacity);
    if (checking.is_whole && !site.partitions.empty()) check_against_partitions(draft, qos);
  }
  for (const Partition& partition : site.partitions) check_against_qos(draft, partition);
  for (const Account& account : site.accounts) {
    check_amounts(draft, account.entitlement.limits, "accounts." + account.name, capacity);
    check_within_parents(checking, account);
  }
  for (const Membership& member : site.memberships)
    check_amounts(draft, member.entitlement.limits, path_of(member), capacity);
  if (!draft.unlimited.empty()) check_nothing_is_lifted(checking);
}

}  // namespace allot::site
