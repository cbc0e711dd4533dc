#include <fmt/core.h>

#include "base/text/strings.h"
#include "cli/sacctmgr/change/planners.h"
#include "cli/sacctmgr/qos_words.h"

namespace allot::cli::sacctmgr {
namespace {

using Names = std::vector<std::string>;

Qos with_settings(Qos qos, const Settings& settings) {
  qos.description = settings.description.value_or(qos.description);
  qos.priority = settings.priority.value_or(qos.priority);
  qos.preempt_mode = settings.preempt_mode.value_or(qos.preempt_mode);
  qos.grace = settings.grace.value_or(qos.grace);
  qos.usage_factor = settings.usage_factor.value_or(qos.usage_factor);
  if (settings.preempts) qos.preempts = settings.preempts->applied_to(qos.preempts);
  if (settings.flags) {
    const Names flags = settings.flags->applied_to(flag_names(qos));
    for (const auto& flag : kQosFlags)
      qos.*flag.meaning = std::count(flags.begin(), flags.end(), flag.name) != 0;
  }
  for (const LimitEdit& edit : settings.limits) edit.apply(qos.limits);
  return qos;
}

std::string settings_lines(const Settings& settings, const Names& names) {
  const Qos qos = with_settings({}, settings);
  std::string lines = fmt::format(" Settings\n  Description    = {}\n",
                                  settings.description.value_or(names.size() == 1 ? names[0] : "QOS Name"));
  const auto add = [&](std::string_view name, std::string_view value) {
    const int width = name == "MaxJobsPerUser" ? 0 : 24;  // Slurm leaves this one out of line
    if (!value.empty()) lines += fmt::format("  {:{}} = {}\n", name, width, value);
  };
  add("Flags", join(flag_names(qos), ","));
  if (settings.grace) add("GraceTime", std::to_string(qos.grace.count()));
  for (const std::string_view name : {"GrpJobs", "GrpSubmitJobs", "GrpTRES", "MaxJobsPerAccount",
                                      "MaxJobsPerUser", "MaxSubmitJobsPerAccount", "MaxSubmitJobsPerUser",
                                      "MaxTRESPerAccount", "MaxTRESPerJob", "MaxTRESPerUser", "MaxWall"}) {
    add(name, limit_text(qos.limits, *find_limit(name)));
  }
  add("Preempt", join(qos.preempts, ","));
  if (settings.preempt_mode) add("PreemptMode", to_upper(preempt_mode_text(qos)));
  if (settings.priority) add("Priority", std::to_string(qos.priority));
  if (settings.usage_factor) add("UsageFactor", fmt::format("{:.4f}", qos.usage_factor));
  return lines;
}

Names selected_qos(const Statement& statement, const Site& site) {
  Names names;
  for (const Record& record : statement.selection.among(qos_records(site))) names.push_back(record.name);
  return names;
}

Result<> check_not_defaults(const Names& leaving, const Directory& directory) {
  std::string lines;
  for (const Record& record : association_records(directory, Inheritance::hidden)) {
    if (std::count(leaving.begin(), leaving.end(), record.default_qos) == 0) continue;
    lines += fmt::format("  DefQOS = {:10} C = {:10} A = {:20}{}\n", record.default_qos, record.cluster,
                         record.account, record.user.empty() ? "" : fmt::format(" U = {:9}", record.user));
  }
  if (lines.empty()) return {};
  return fail(" Associations listed below have these as their Default QOS.\n" + lines +
              " Please either remove the qos' listed above from list and resubmit,\n"
              " or change the default qos to remove the qos.\n Changes Discarded");
}

// Whether that changed the list.
bool strike(const Names& leaving, Names& list) {
  return std::erase_if(
             list, [&](auto& name) { return std::count(leaving.begin(), leaving.end(), name) != 0; }) != 0;
}

}  // namespace

Result<Plan> add_qos(const Statement& statement, const Directory& directory) {
  const auto names = names_to_add(statement);
  ALLOT_TRY(names);
  Plan plan;
  for (const std::string& name : *names) {
    if (named(directory.site().qos, name) != nullptr) continue;
    plan.put(with_settings({name}, statement.settings));
    plan.objects.push_back(name);
  }
  plan.list("Adding QOS(s)", plan.objects);
  plan.report += settings_lines(statement.settings, plan.objects);
  return plan;
}

Result<Plan> modify_qos(const Statement& statement, const Directory& directory) {
  Plan plan;
  plan.objects = selected_qos(statement, directory.site());
  for (const std::string& name : plan.objects) {
    plan.put(with_settings(*named(directory.site().qos, name), statement.settings));
  }
  plan.list("Modified qos...", plan.objects);
  return plan;
}

Result<Plan> remove_qos(const Statement& statement, const Directory& directory) {
  const Site& site = directory.site();
  Plan plan;
  const Names& leaving = plan.objects = selected_qos(statement, site);
  if (std::count(leaving.begin(), leaving.end(), kNormalQos) != 0) {
    return fail(error_line("every cluster has QOS normal; to keep jobs out of it, set its GrpSubmit=0"));
  }
  for (const std::string& name : leaving) plan.remove(*named(site.qos, name));
  if (!plan.declared) ALLOT_TRY(check_not_defaults(leaving, directory));
  for (Qos qos : site.qos) {
    if (std::count(leaving.begin(), leaving.end(), qos.name) == 0 && strike(leaving, qos.preempts))
      plan.put(qos);
  }
  for (Account account : site.accounts) {
    if (strike(leaving, account.entitlement.qos)) plan.put(account);
  }
  for (Membership membership : site.memberships) {
    if (strike(leaving, membership.entitlement.qos)) plan.put(membership);
  }
  plan.list("Deleting QOS(s)...", leaving);
  return plan;
}

}  // namespace allot::cli::sacctmgr
