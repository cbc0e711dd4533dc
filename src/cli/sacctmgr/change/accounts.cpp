#include <fmt/core.h>

#include <set>

#include "base/text/strings.h"
#include "cli/sacctmgr/change/planners.h"

namespace allot::cli::sacctmgr {
namespace {

using Names = std::vector<std::string>;

// In the order of the tree.
Names selected_accounts(const Selection& selection, const Directory& directory) {
  Names names;
  for (const Record& record : selection.among(association_records(directory, Inheritance::shown))) {
    if (record.membership == nullptr) names.push_back(record.account);
  }
  return names;
}

std::string account_text(const Site& site, const Account& account) {
  return fmt::format("C = {:10} A = {}{}", site.name, account.name,
                     account.parent.empty() ? "" : " of " + account.parent);
}

Result<> check_new_parent(const Account& account, const std::string& parent, const Directory& directory) {
  if (directory.find(parent) == nullptr)
    return fail(fmt::format(" Parent Account {} doesn't exist.", parent));
  for (const Branch& beneath : directory.subtree(account.name)) {
    if (beneath.account.name != parent) continue;
    return fail(error_line(
        fmt::format("{0} cannot go beneath {1}, which is {0} or lies beneath it", account.name, parent)));
  }
  return {};
}

Result<Account> with_settings(Account account, const Settings& settings, const Directory& directory) {
  account.description = settings.description.value_or(account.description);
  account.organization = settings.organization.value_or(account.organization);
  if (settings.parent) {
    ALLOT_TRY(check_new_parent(account, *settings.parent, directory));
    account.parent = *settings.parent;
  }
  const Branch* above = directory.find(account.parent);
  ALLOT_TRY(apply(settings, account.entitlement, above != nullptr ? above->effective : Entitlement{}));
  return account;
}

// As in Slurm, QOS+= and QOS-= also reach those beneath that have lists of their own.
Result<> pass_down(const ListEdit& edit, const Names& changed, const Directory& directory, Plan& plan) {
  const auto pass_to = [&](auto holder) -> Result<> {
    const Names before = holder.entitlement.qos;
    if (before.empty()) return {};
    ALLOT_TRY(apply({.qos = edit}, holder.entitlement, {}));
    const Names& after = holder.entitlement.qos;
    if (!std::is_permutation(before.begin(), before.end(), after.begin(), after.end())) plan.put(holder);
    return {};
  };
  const std::set<std::string> done(changed.begin(), changed.end());
  std::set<std::string> reached = done;
  for (const Branch& branch : directory.branches()) {
    if (!done.contains(branch.account.name)) {
      if (!reached.contains(branch.account.parent)) continue;
      reached.insert(branch.account.name);
      ALLOT_TRY(pass_to(branch.account));
    }
    for (const Member& member : branch.members) ALLOT_TRY(pass_to(member.membership));
  }
  return {};
}

Result<Plan> modify_named(const Names& names, const Settings& settings, const Directory& directory) {
  Plan plan;
  for (const std::string& name : names) {
    const auto account = with_settings(directory.find(name)->account, settings, directory);
    ALLOT_TRY(account);
    plan.put(*account);
  }
  if (settings.qos && !settings.qos->replaces) ALLOT_TRY(pass_down(*settings.qos, names, directory, plan));
  plan.objects = names;
  return plan;
}

void report_addition(const Settings& settings, const std::string& parent, const Site& site, Plan& plan) {
  plan.list("Adding Account(s)", plan.objects);
  plan.list("Settings", {"Description     = " + settings.description.value_or("Account Name"),
                         "Organization    = " + settings.organization.value_or("Parent/Account Name")});
  Names lines;
  for (const std::string& name : plan.objects)
    lines.push_back(fmt::format("A = {:10} C = {:10}", name, site.name));
  plan.list("Associations", lines);
  if (settings.parent || settings.change_entitlement())
    plan.report += " Settings\n" + entitlement_lines(settings, parent);
}

}  // namespace

Result<Plan> add_accounts(const Statement& statement, const Directory& directory) {
  const Settings& settings = statement.settings;
  const auto names = names_to_add(statement);
  ALLOT_TRY(names);
  const std::string parent = settings.parent.value_or(std::string(kRootAccount));
  if (directory.find(parent) == nullptr) {
    return fail(
        fmt::format(" Parent account '{}' doesn't exist on cluster {}\n"
                    "        Contact your admin to add this account.\n No associations created.",
                    parent, directory.site().name));
  }
  Plan plan;
  for (const std::string& name : *names) {
    if (directory.find(name) != nullptr) continue;
    const auto account =
        with_settings({.name = name, .parent = parent, .organization = parent == kRootAccount ? "" : parent},
                      settings, directory);
    ALLOT_TRY(account);
    plan.put(*account);
    plan.objects.push_back(name);
  }
  report_addition(settings, parent, directory.site(), plan);
  return plan;
}

Result<Plan> modify_accounts(const Statement& statement, const Directory& directory) {
  const Settings& settings = statement.settings;
  const Names names = selected_accounts(statement.selection, directory);
  auto plan = modify_named(names, settings, directory);
  ALLOT_TRY(plan);
  const bool describes = settings.description || settings.organization;
  if (describes) plan->list("Modified accounts...", names);
  if (describes && !settings.parent && !settings.change_entitlement()) return plan;
  Names lines;
  for (const std::string& name : names)
    lines.push_back(account_text(directory.site(), directory.find(name)->account));
  plan->list("Modified account associations...", lines);
  return plan;
}

Result<Plan> remove_accounts(const Statement& statement, const Directory& directory) {
  Plan plan;
  std::set<std::string> leaving;
  for (const std::string& top : selected_accounts(statement.selection, directory)) {
    if (top == kRootAccount) {
      return fail(" You are not allowed to remove the root account.\n Use remove cluster instead.\n" +
                  error_line("allot has no `remove cluster`, and every cluster has account root"));
    }
    if (leaving.contains(top)) continue;
    for (const Branch& branch : directory.subtree(top)) {
      leaving.insert(branch.account.name);
      plan.objects.push_back(branch.account.name);
      plan.remove(branch.account);
      for (const Member& member : branch.members) plan.remove(member.membership);
    }
  }
  for (User user : directory.site().users) {
    if (!leaving.contains(user.default_account)) continue;
    user.default_account.clear();
    plan.put(user);
  }
  plan.list("Deleting accounts...", plan.objects);
  return plan;
}

Result<Plan> add_cluster(const Statement& statement, const Directory& directory) {
  const std::string& own = directory.site().name;
  const auto names = names_to_add(statement);
  ALLOT_TRY(names);
  for (const std::string& name : *names) {
    if (equals_ignoring_case(name, own)) continue;
    return fail(
        error_line(fmt::format("allot keeps the accounts of one cluster, {}, which needs no adding", own)));
  }
  Plan plan;
  plan.report = fmt::format(" This cluster {} already exists.  Not adding.\n", own);
  plan.already_so = !statement.settings.change_entitlement();
  return plan;
}

Result<Plan> modify_cluster(const Statement& statement, const Directory& directory) {
  if (!statement.selection.selects(cluster_record(directory, ""))) return Plan{};
  auto plan = modify_named({std::string(kRootAccount)}, statement.settings, directory);
  ALLOT_TRY(plan);
  plan->objects = {directory.site().name};
  plan->report = " Setting\n  Default Limits:\n" + entitlement_lines(statement.settings);
  plan->list("Modified cluster defaults for associations...",
             {account_text(directory.site(), directory.branches().front().account)});
  return plan;
}

}  // namespace allot::cli::sacctmgr
