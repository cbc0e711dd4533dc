// Whether those who are given something can use it, and whether anybody can use what there is.
#include <fmt/core.h>

#include "base/among.h"
#include "site/check/checks.h"

namespace allot::site {
namespace {

using Names = std::set<std::string_view>;

// Past this many comparisons, partitions are taken to be usable.
constexpr std::size_t kMostComparisons = 20'000'000;

// An account, and the QOS that it or one of its members may use. sacctmgr can add members, so an account that
// has none in the file counts too.
struct Holder {
  std::string_view account;
  AccountTree::Grant grant;

  [[nodiscard]] std::string_view only_qos() const {
    return grant.default_qos.empty() ? kNormalQos : grant.default_qos;
  }
};

bool says_which_qos(const Entitlement& own) { return !own.qos.empty() || !own.default_qos.empty(); }

std::vector<Holder> holders_of(const Checking& checking, const std::vector<std::string>& every_qos) {
  const Site& site = checking.draft.site;
  std::vector<Holder> holders;
  if (site.accounts.empty()) holders.push_back({kRootAccount});
  for (const Account& account : site.accounts)
    holders.push_back({account.name, checking.tree.grant(account.entitlement, account.parent)});
  // A site with no accounts lets everybody use any QOS, unless it says which.
  if (holders.size() == 1 && holders.front().account == kRootAccount && holders.front().grant.qos == nullptr)
    holders.front().grant.qos = &every_qos;
  for (const Membership& member : site.memberships) {
    if (says_which_qos(member.entitlement))
      holders.push_back({member.account, checking.tree.grant(member.entitlement, member.account)});
  }
  return holders;
}

void check_default_qos(const Checking& checking, const Entitlement& own, std::string_view above,
                       const std::string& path) {
  if (!says_which_qos(own)) return;
  const auto [granted, default_qos] = checking.tree.grant(own, above);
  if (granted == nullptr || default_qos.empty() || is_among(default_qos, *granted)) return;
  Draft& draft = checking.draft;
  const auto is_known = [&](std::string_view name) { return draft.qos.names.contains(name); };
  if (!is_known(default_qos) || !std::all_of(granted->begin(), granted->end(), is_known)) return;
  draft.findings.error(draft.place(path + (own.default_qos.empty() ? ".qos" : ".default_qos")),
                       fmt::format("{}: the default QOS, {}, is not one that may be used", path, default_qos),
                       fmt::format("add it to qos, or write default_qos = \"{}\"", granted->front()));
}

// Returns whether any name is in both.
bool report_clash(Draft& draft, const Partition& partition, std::string_view what,
                  const std::vector<std::string>& allow, const std::vector<std::string>& deny) {
  const Names allowed{allow.begin(), allow.end()};
  const auto both =
      std::find_if(deny.begin(), deny.end(), [&](const std::string& name) { return allowed.contains(name); });
  if (both == deny.end()) return false;
  draft.findings.error(
      draft.place(fmt::format("partitions.{}.deny_{}", partition.name, what)),
      fmt::format("partition {0}: {1} is in both allow_{2} and deny_{2}", partition.name, *both, what),
      "take it out of one");
  return true;
}

bool admits(const Checking& checking, const Partition& partition, const Holder& holder) {
  const auto lineage = checking.tree.lineage(holder.account);
  const auto is_within = [&](const std::vector<std::string>& accounts) {
    return is_among(kRootAccount, accounts) ||
           std::any_of(lineage.begin(), lineage.end(),
                       [&](const Account* each) { return is_among(each->name, accounts); });
  };
  const auto takes = [&](std::string_view qos) {
    return (partition.allow_qos.empty() || is_among(qos, partition.allow_qos)) &&
           !is_among(qos, partition.deny_qos);
  };
  if ((!partition.allow_accounts.empty() && !is_within(partition.allow_accounts)) ||
      is_within(partition.deny_accounts))
    return false;
  const auto* granted = holder.grant.qos;
  return granted == nullptr ? takes(holder.only_qos()) : std::any_of(granted->begin(), granted->end(), takes);
}

void check_partitions_can_be_used(const Checking& checking, const std::vector<Holder>& holders) {
  Draft& draft = checking.draft;
  std::size_t comparisons = 0;
  for (const Partition& partition : draft.site.partitions) {
    const bool accounts_clash =
        report_clash(draft, partition, "accounts", partition.allow_accounts, partition.deny_accounts);
    const bool qos_clash = report_clash(draft, partition, "qos", partition.allow_qos, partition.deny_qos);
    if (accounts_clash || qos_clash || !checking.is_whole) continue;
    const std::size_t listed_names = 8 + partition.allow_accounts.size() + partition.deny_accounts.size() +
                                     partition.allow_qos.size() + partition.deny_qos.size();
    const auto may_use = [&](const Holder& holder) {
      comparisons += listed_names * (1 + (holder.grant.qos == nullptr ? 0 : holder.grant.qos->size()));
      return comparisons > kMostComparisons || admits(checking, partition, holder);
    };
    if (std::any_of(holders.begin(), holders.end(), may_use)) continue;
    draft.findings.warning(
        draft.place("partitions." + partition.name),
        fmt::format("nobody can use partition {}: no account that it allows has a QOS that it allows",
                    partition.name),
        "widen its allow_ and deny_ lists, or add the QOS to an account's qos");
  }
}

void check_qos_can_be_used(Draft& draft, const std::vector<Holder>& holders) {
  Names used;
  std::set<const std::vector<std::string>*> seen;
  for (const Holder& holder : holders) {
    if (holder.grant.qos == nullptr) {
      used.insert(holder.only_qos());
    } else if (seen.insert(holder.grant.qos).second) {
      used.insert(holder.grant.qos->begin(), holder.grant.qos->end());
    }
  }
  for (const Partition& partition : draft.site.partitions) used.insert(partition.qos);
  for (const Qos& qos : draft.site.qos) {
    if (used.contains(qos.name)) continue;
    draft.findings.warning(draft.place("qos." + qos.name), fmt::format("nobody can use QOS {}", qos.name),
                           "add it to an account's qos, or to that of [accounts.root] for everybody");
  }
}

void check_default_accounts(Draft& draft) {
  std::set<std::pair<std::string_view, std::string_view>> members;  // any group is ""
  for (const Membership& member : draft.site.memberships)
    members.emplace(member.account, member.of_group ? std::string_view{} : member.name);
  for (const User& user : draft.site.users) {
    const std::string& account = user.default_account;
    if (account.empty() || members.contains({account, user.name}) || members.contains({account, ""}))
      continue;
    draft.findings.warning(draft.place("users." + user.name + ".default_account"),
                           fmt::format("{} is no member of their default account, {}", user.name, account),
                           "add them to its users");
  }
}

}  // namespace

void check_access(const Checking& checking) {
  Draft& draft = checking.draft;
  for (const Account& account : draft.site.accounts)
    check_default_qos(checking, account.entitlement, account.parent, "accounts." + account.name);
  for (const Membership& member : draft.site.memberships)
    check_default_qos(checking, member.entitlement, member.account, path_of(member));
  const std::vector<std::string> every_qos{draft.qos.names.begin(), draft.qos.names.end()};
  const std::vector<Holder> holders = holders_of(checking, every_qos);
  check_partitions_can_be_used(checking, holders);
  if (!checking.is_whole) return;
  check_qos_can_be_used(draft, holders);
  check_default_accounts(draft);
}

}  // namespace allot::site
