// What goes into Slurm's database: the QOS by command, and the accounts and users by a file for `sacctmgr
// load`.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "slurm/export/write/files.h"
#include "slurm/export/write/settings.h"

namespace allot::slurm::exporting {
namespace {

// sacctmgr has no way to escape a quote, and itself stores one as `.
std::string without_quotes(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\'' || c == '"'; }, '`');
  return text;
}

std::string quoted(const std::string& text) {
  return text.empty() ? "" : '\'' + escaped(without_quotes(text)) + '\'';
}

void add_shared_limits(Settings& settings, const Limits& limits) {
  settings.resources("GrpTRES", limits.total.resources);
  settings.number("GrpJobs", limits.total.running_jobs);
  settings.number("GrpSubmitJobs", limits.total.submitted_jobs);
  settings.resources("MaxTRESPerJob", limits.per_job);
}

Settings settings_of(const Qos& qos, Preemption preemption) {
  const Limits& limits = qos.limits;
  Settings settings;
  if (qos.line != 0) settings.text("Description", without_quotes(qos.description));
  std::vector<std::string> flags{"DenyOnLimit"};
  if (qos.over_partition_time) flags.emplace_back("PartitionTimeLimit");
  if (qos.over_partition_nodes) flags.emplace_back("PartitionMaxNodes");
  settings.list("Flags", flags);
  if (qos.priority != 0) settings.number("Priority", qos.priority);
  if (qos.usage_factor != 1) settings.text("UsageFactor", fmt::format("{}", qos.usage_factor));
  settings.time("MaxWall", limits.time);
  add_shared_limits(settings, limits);
  settings.resources("MaxTRESPerUser", limits.per_user.resources);
  settings.number("MaxJobsPerUser", limits.per_user.running_jobs);
  settings.number("MaxSubmitJobsPerUser", limits.per_user.submitted_jobs);
  settings.resources("MaxTRESPerAccount", limits.per_account.resources);
  settings.number("MaxJobsPerAccount", limits.per_account.running_jobs);
  settings.number("MaxSubmitJobsPerAccount", limits.per_account.submitted_jobs);
  if (preemption != Preemption::by_qos) return settings;
  settings.list("Preempt", qos.preempts);
  if (qos.preempt_mode && qos.preempt_mode != PreemptMode::off)
    settings.text("PreemptMode", to_lower(mode_word(*qos.preempt_mode)));
  if (qos.grace > Seconds{0}) settings.seconds("GraceTime", qos.grace);
  return settings;
}

// "User - 'ada':Fairshare=1:MaxJobs=20"
std::string association(std::string_view kind, const std::string& name, Settings settings,
                        const Entitlement& entitlement) {
  const Limits& limits = entitlement.limits;
  settings.number("Fairshare", entitlement.shares);
  settings.text("QOS", quoted(join(entitlement.qos, ",")));
  settings.text("DefaultQOS", quoted(entitlement.default_qos));
  if (limits.time) settings.text("MaxWallDurationPerJob", std::to_string(limits.time->count()));
  add_shared_limits(settings, limits);
  settings.number("MaxJobs", limits.per_user.running_jobs);
  settings.number("MaxSubmitJobs", limits.per_user.submitted_jobs);
  std::string line = fmt::format("{} - {}", kind, quoted(name));
  for (const std::string& word : settings.words) {
    // A colon parts the settings, and is also in gres/gpu:a100.
    const auto [key, value] = cut(word, '=');
    const bool exposed = word.find(':') != std::string::npos && !word.ends_with('\'');
    line += ':' + (exposed ? fmt::format("{}='{}'", key, value.value_or("")) : word);
  }
  return line + '\n';
}

std::string account_line(const Account& account) {
  Settings settings;
  settings.text("Description", quoted(account.description));
  settings.text("Organization", quoted(account.organization));
  return association("Account", account.name, std::move(settings), account.entitlement);
}

std::string user_line(const Site& site, const Membership& member) {
  const User& user = *std::ranges::lower_bound(site.users, member.name, {}, &User::name);
  Settings settings;
  settings.text("DefaultAccount", quoted(user.default_account));
  if (user.name == "root" || core::lists(site.administrator_names, user.name))
    settings.text("AdminLevel", quoted("Administrator"));
  return association("User", user.name, std::move(settings), member.entitlement);
}

}  // namespace

std::string qos_script(const Translation& work) {
  std::string text =
      "#!/bin/sh\n"
      "# The QOS. Each refuses at once a job that could never be within its limits.\n"
      "# Run the \"add\" lines before slurmctld first starts, and the \"modify\" lines after.\n";
  for (const Qos& each : work.site.qos) {
    if (each.name != kNormalQos) text += fmt::format("sacctmgr -i add qos Name={}\n", each.name);
  }
  for (const Qos& each : work.site.qos) {
    text += command_line(fmt::format("sacctmgr -i modify qos where Name={} set", each.name),
                         settings_of(each, work.preemption));
  }
  return text;
}

std::string load_file(const Site& site) {
  // What stands beneath each account's Parent line.
  std::map<std::string, std::string> lines;
  std::map<std::string, std::vector<std::string>> children;
  for (const Membership& each : site.memberships) lines[each.account] += user_line(site, each);
  for (const Account& each : site.accounts) {
    if (each.parent.empty()) continue;
    lines[each.parent] += account_line(each);
    children[each.parent].push_back(each.name);
  }
  std::string text = comment("The accounts and their users, for `sacctmgr load`. The QOS must exist first.");
  text += association("Cluster", site.name, {}, named(site.accounts, kRootAccount)->entitlement);
  std::vector<std::string> parents{std::string(kRootAccount)};
  for (std::size_t at = 0; at < parents.size(); ++at) {
    const std::string parent = parents[at];
    if (lines.contains(parent)) text += fmt::format("Parent - {}\n{}", quoted(parent), lines[parent]);
    parents.insert(parents.end(), children[parent].begin(), children[parent].end());
  }
  return text;
}

}  // namespace allot::slurm::exporting
