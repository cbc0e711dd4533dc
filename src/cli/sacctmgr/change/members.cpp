// Users and Unix groups, and their memberships.
#include <fmt/core.h>

#include <set>

#include "base/text/strings.h"
#include "base/text/times.h"
#include "cli/common/accounts_of_host.h"
#include "cli/sacctmgr/change/planners.h"

namespace allot::cli::sacctmgr {
namespace {

using Names = std::vector<std::string>;

bool is_about_groups(const Statement& statement) { return statement.entity() == Entity::group; }

// Root's membership of account root is in the directory whether or not the site has it.
bool is_built_in(const Membership& of) {
  return !of.of_group && of.name == "root" && of.account == kRootAccount;
}

bool has_member(const Branch& branch, const std::string& name, bool of_group) {
  return std::any_of(branch.members.begin(), branch.members.end(), [&](const Member& member) {
    return member.membership.name == name && member.membership.of_group == of_group;
  });
}

User user_named(const std::string& name, const Directory& directory) {
  const auto found = directory.users().find(name);
  return found != directory.users().end() ? found->second.user : User{name};
}

Result<Membership> with_settings(Membership membership, const Settings& settings,
                                 const Directory& directory) {
  membership.until = settings.until.value_or(membership.until);
  ALLOT_TRY(apply(settings, membership.entitlement, directory.find(membership.account)->effective));
  return membership;
}

User with_settings(User user, const Settings& settings) {
  if (settings.ends_exception) {
    user.exception = {};
    user.exception_until.reset();
  }
  user.default_account = settings.default_account.value_or(user.default_account);
  user.blocked = settings.blocked.value_or(user.blocked);
  user.exception_until = settings.exception_until.value_or(user.exception_until);
  for (const LimitEdit& edit : settings.exception) edit.apply(user.exception);
  return user;
}

Result<Names> accounts_to_join(const Statement& statement, const Directory& directory) {
  const Settings& settings = statement.settings;
  ListEdit accounts;
  for (const std::string& name : settings.accounts) accounts.added.push_back(to_lower(name));
  if (!settings.default_account.value_or("").empty()) accounts.added.push_back(*settings.default_account);
  if (accounts.added.empty()) {
    return fail(
        fmt::format(" Need name of account to add {} to.", is_about_groups(statement) ? "group" : "user"));
  }
  for (const std::string& name : accounts.added) {
    if (directory.find(name) != nullptr) continue;
    return fail(
        fmt::format(" This account '{}' doesn't exist.\n        Contact your admin to add this account.\n"
                    " No associations or wckeys created.",
                    printable(name)));
  }
  return accounts.applied_to({});
}

// A user's first account stays their default when they join others. Whether the user is new.
bool add_user(const std::string& name, const std::string& first_account, const Settings& settings,
              const Directory& directory, Plan& plan) {
  const auto known = directory.users().find(name);
  const bool is_new = known == directory.users().end() || !known->second.has_membership;
  User user = user_named(name, directory);
  const bool gets_default = is_new && user.line == 0 && user.default_account.empty();
  if (gets_default) user.default_account = first_account;
  if (gets_default || settings.change_user()) plan.put(with_settings(std::move(user), settings));
  return is_new;
}

void report_addition(const Settings& settings, const Names& new_users, const Names& associations,
                     Plan& plan) {
  plan.list("Adding User(s)", new_users);
  if (settings.default_account && !new_users.empty()) {
    plan.list("Settings =", {"Default Account = " + *settings.default_account});
  }
  plan.list("Associations =", associations);
  if (settings.accounts.empty() && !settings.change_membership()) return;
  plan.report += " Non Default Settings\n" + entitlement_lines(settings);
  if (settings.until && *settings.until) {
    plan.report += fmt::format("  {:13} = {}\n", "Until", format_instant(**settings.until));
  }
}

std::string advice_on_strangers(const Names& names, bool are_groups) {
  Names strangers = names;
  std::erase_if(strangers, [&](auto& name) {
    return are_groups ? find_group(name).has_value() : find_user(name).has_value();
  });
  if (strangers.empty()) return {};
  return fmt::format("this host has no {} {} yet", are_groups ? "group" : "user", join(strangers, ", "));
}

// With the names as `add` would have spelt them.
Selection selection_of(const Statement& statement) {
  Selection selection = statement.selection;
  for (auto& [cell, names] : selection.conditions) {
    if (cell != key_of(selection.entity)) continue;
    for (std::string& name : names) name = unix_spelling(name, selection.entity);
  }
  return selection;
}

std::vector<const Membership*> selected_memberships(const Selection& selection, const Directory& directory) {
  std::vector<const Membership*> memberships;
  for (const Record& record : selection.among(association_records(directory, Inheritance::shown))) {
    if (record.membership == nullptr || record.membership->of_group != (selection.entity == Entity::group))
      continue;
    memberships.push_back(record.membership);
  }
  return memberships;
}

// Also those of this host's users who are named, so that a member by group can be blocked.
std::set<std::string> selected_users(const Selection& selection, const Directory& directory) {
  std::set<std::string> names;
  for (const Record& record : selection.holders_in(directory)) names.insert(record.user);
  if (const Names* typed = selection.values_of(&Record::user)) {
    for (const std::string& name : *typed) {
      if (find_user(name) && selection.selects({.cluster = directory.site().name, .user = name}))
        names.insert(name);
    }
  }
  return names;
}

// Who is in a group is not known here, so an account that takes any group passes.
Result<> check_default_account(const std::string& account, const std::set<std::string>& users,
                               const Directory& directory) {
  const Branch* branch = directory.find(account);
  if (branch != nullptr && !branch->members.empty() && branch->members.back().membership.of_group) return {};
  std::string lines;
  for (const std::string& user : users) {
    if (branch != nullptr && has_member(*branch, user, false)) continue;
    lines += fmt::format("\n  U = {} C = {}", user, directory.site().name);
  }
  if (lines.empty()) return {};
  return fail(
      fmt::format(" Can't modify because these users aren't associated with new default account '{}'...{}",
                  account, lines));
}

std::string association_text(const Site& site, const Membership& membership) {
  return fmt::format("C = {:10} A = {:20} U = {:9}", site.name, membership.account, member_label(membership));
}

void forget_defaults(const std::vector<const Membership*>& leaving, const Directory& directory, Plan& plan) {
  for (const Membership* membership : leaving) {
    if (membership->of_group) continue;
    User user = directory.users().at(membership->name).user;
    if (user.default_account != membership->account) continue;
    user.default_account.clear();
    plan.put(user);
  }
}

// Whether the conditions pick some of a user's memberships, and not the user.
bool picks_memberships(const Selection& selection) {
  return selection.entity == Entity::group ||
         std::any_of(selection.conditions.begin(), selection.conditions.end(), [](const auto& condition) {
           return condition.cell != &Record::user && condition.cell != &Record::cluster &&
                  condition.cell != &Record::default_account && condition.cell != &Record::admin_level;
         });
}

}  // namespace

Result<Plan> add_members(const Statement& statement, const Directory& directory) {
  const bool of_group = is_about_groups(statement);
  const auto names = names_to_add(statement);
  ALLOT_TRY(names);
  const auto accounts = accounts_to_join(statement, directory);
  ALLOT_TRY(accounts);
  Plan plan;
  Names new_users;
  Names associations;
  for (const std::string& name : *names) {
    const std::size_t before = associations.size();
    for (const std::string& account : *accounts) {
      if (has_member(*directory.find(account), name, of_group)) continue;
      const auto membership = with_settings({account, name, of_group}, statement.settings, directory);
      ALLOT_TRY(membership);
      plan.put(*membership);
      associations.push_back(fmt::format("U = {:9} A = {:10} C = {:10}", member_label(*membership), account,
                                         directory.site().name));
    }
    if (associations.size() == before) continue;
    plan.objects.push_back(name);
    if (!of_group && add_user(name, accounts->front(), statement.settings, directory, plan))
      new_users.push_back(name);
  }
  report_addition(statement.settings, new_users, associations, plan);
  plan.advice = advice_on_strangers(plan.objects, of_group);
  return plan;
}

Result<Plan> modify_members(const Statement& statement, const Directory& directory) {
  const Settings& settings = statement.settings;
  const Selection selection = selection_of(statement);
  Plan plan;
  std::set<std::string> names;
  if (settings.change_user()) {
    names = selected_users(selection, directory);
    const std::string account = settings.default_account.value_or("");
    if (!account.empty()) ALLOT_TRY(check_default_account(account, names, directory));
    for (const std::string& name : names) plan.put(with_settings(user_named(name, directory), settings));
    plan.list("Modified users...", {names.begin(), names.end()});
  }
  if (settings.change_membership()) {
    Names lines;
    for (const Membership* selected : selected_memberships(selection, directory)) {
      const auto membership = with_settings(*selected, settings, directory);
      ALLOT_TRY(membership);
      plan.put(*membership);
      names.insert(membership->name);
      lines.push_back(association_text(directory.site(), *membership));
    }
    plan.list("Modified user associations...", lines);
    if (lines.empty() && !is_about_groups(statement)) {
      plan.advice =
          "limits belong to a user's own membership, which `sacctmgr add user NAME account=NAME` makes";
    }
  }
  plan.objects.assign(names.begin(), names.end());
  return plan;
}

Result<Plan> remove_members(const Statement& statement, const Directory& directory) {
  const Selection selection = selection_of(statement);
  const auto leaving = selected_memberships(selection, directory);
  Plan plan;
  std::set<std::string> names;
  Names lines;
  for (const Membership* membership : leaving) {
    if (is_built_in(*membership)) return fail(error_line("user root is always a member of account root"));
    plan.remove(*membership);
    names.insert(membership->name);
    lines.push_back(fmt::format("C = {:10} A = {:10} U = {:9}", directory.site().name, membership->account,
                                member_label(*membership)));
  }
  if (picks_memberships(selection)) {
    forget_defaults(leaving, directory, plan);
    plan.list("Deleting user associations...", lines);
  } else {
    const std::set<std::string> users = selected_users(selection, directory);
    for (const User& user : directory.site().users) {
      if (!users.contains(user.name)) continue;
      plan.remove(user);
      names.insert(user.name);
    }
    plan.list("Deleting users...", {names.begin(), names.end()});
  }
  plan.objects.assign(names.begin(), names.end());
  return plan;
}

}  // namespace allot::cli::sacctmgr
