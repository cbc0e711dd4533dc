#include "cli/sacctmgr/directory.h"

#include <set>
#include <tuple>

#include "base/text/strings.h"
#include "cli/common/accounts_of_host.h"

namespace allot::cli::sacctmgr {
namespace {

constexpr std::string_view kRootUser = "root";

bool takes_any_account(const Site& site) { return site.accounts.size() == 1; }

std::vector<Account> with_accounts_used(const Site& site, const std::vector<Visitor>& visitors) {
  std::vector<Account> accounts = site.accounts;
  if (!takes_any_account(site)) return accounts;
  std::set<std::string> names{std::string(kRootAccount)};
  for (const Visitor& visitor : visitors) {
    for (const std::string& used : visitor.accounts_used) {
      const auto [name, is_new] = names.insert(to_lower(used));
      if (is_new) accounts.push_back({.name = *name, .parent = std::string(kRootAccount)});
    }
  }
  return accounts;
}

void fill_in(Quantities& own, const Quantities& above) {
  for (const auto& [resource, count] : above) {
    if (!count_of(own, resource)) set_count(own, resource, count);
  }
}

}  // namespace

Result<> check_complete(const Site& site) {
  if (named(site.accounts, kRootAccount) != nullptr) return {};
  return fail("the cluster's daemon is older than this command; stop it and run `allot up` again");
}

Directory::Directory(const Site& site, const std::vector<Visitor>& visitors) : site_(&site) {
  grow_tree(with_accounts_used(site, visitors));
  std::vector<const Membership*> of_groups;
  for (const Membership& membership : site.memberships) {
    add_member({membership});
    if (membership.of_group) of_groups.push_back(&membership);
  }
  add_member({{.account = std::string(kRootAccount), .name = std::string(kRootUser)}});
  for (const Visitor& visitor : visitors) add_visitor(visitor, of_groups);
  settle_users();

  // Of a user's several ways into an account, the one that was added first holds.
  const auto key = [](const Member& of) { return std::tie(of.membership.of_group, of.membership.name); };
  for (Branch& branch : branches_) {
    auto& members = branch.members;
    std::stable_sort(members.begin(), members.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
    members.erase(
        std::unique(members.begin(), members.end(), [&](auto& a, auto& b) { return key(a) == key(b); }),
        members.end());
  }
}

void Directory::grow_tree(const std::vector<Account>& accounts) {
  std::map<std::string_view, std::map<std::string_view, const Account*, std::greater<>>> children;
  for (const Account& account : accounts) children[account.parent][account.name] = &account;
  std::vector<const Account*> waiting{named(accounts, kRootAccount)};
  while (!waiting.empty()) {
    const Account& account = *waiting.back();
    waiting.pop_back();
    const Branch* above = find(account.parent);
    Entitlement effective =
        inherited(account.entitlement, above != nullptr ? above->effective : Entitlement{});
    positions_[account.name] = branches_.size();
    branches_.push_back({account, std::move(effective)});
    for (const auto& [name, child] : children[account.name]) waiting.push_back(child);  // the first name last
  }
  for (std::size_t i = branches_.size() - 1; i > 0; --i) {
    branches_[positions_.at(branches_[i].account.parent)].descendants += branches_[i].descendants + 1;
  }
}

Holder& Directory::holder(const std::string& name) {
  return users_.try_emplace(name, Holder{{name}}).first->second;
}

void Directory::add_member(Member member) {
  if (!member.membership.of_group) holder(member.membership.name).has_membership = true;
  branches_[positions_.at(member.membership.account)].members.push_back(std::move(member));
}

void Directory::add_visitor(const Visitor& visitor, const std::vector<const Membership*>& of_groups) {
  holder(visitor.name);
  for (const Membership* group : of_groups) {
    if (std::find(visitor.groups.begin(), visitor.groups.end(), group->name) == visitor.groups.end())
      continue;
    add_member(
        {{group->account, visitor.name, false, group->line, group->until, group->entitlement}, group->name});
  }
  if (!takes_any_account(*site_)) return;
  for (const std::string& used : visitor.accounts_used) add_member({{to_lower(used), visitor.name}});
}

void Directory::settle_users() {
  for (const User& user : site_->users) users_[user.name].user = user;
  for (const std::string& name : site_->administrator_names) holder(name).administrator = true;
  holder(user_name(site_->administrator)).administrator = true;
  holder(std::string(kRootUser)).administrator = true;

  for (auto& [name, each] : users_) each.default_account = each.user.default_account;
  for (const Account& account : site_->accounts) {
    for (const Member& member : find(account.name)->members) {
      if (member.membership.of_group) continue;
      std::string& chosen = holder(member.membership.name).default_account;
      if (chosen.empty()) chosen = account.name;
    }
  }
}

std::span<const Branch> Directory::subtree(const std::string& account) const {
  const Branch* top = find(account);
  return {top, top != nullptr ? top->descendants + 1 : 0};
}

const Branch* Directory::find(const std::string& account) const {
  const auto found = positions_.find(account);
  return found != positions_.end() ? &branches_[found->second] : nullptr;
}

Entitlement inherited(Entitlement own, const Entitlement& above) {
  Limits& limits = own.limits;
  if (!limits.time) limits.time = above.limits.time;
  fill_in(limits.per_job, above.limits.per_job);
  fill_in(limits.per_user.resources, above.limits.per_user.resources);
  if (!limits.per_user.running_jobs) limits.per_user.running_jobs = above.limits.per_user.running_jobs;
  if (!limits.per_user.submitted_jobs) limits.per_user.submitted_jobs = above.limits.per_user.submitted_jobs;
  if (own.qos.empty()) own.qos = above.qos;
  if (own.default_qos.empty()) own.default_qos = above.default_qos;
  return own;
}

std::vector<std::string> usable_qos(const Entitlement& effective) {
  std::vector<std::string> names = effective.qos;
  if (names.empty()) names.emplace_back(effective.default_qos.empty() ? kNormalQos : effective.default_qos);
  std::sort(names.begin(), names.end());
  return names;
}

std::string member_label(const Membership& membership) {
  return membership.of_group ? '@' + membership.name : membership.name;
}

}  // namespace allot::cli::sacctmgr
