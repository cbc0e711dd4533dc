// What holds for the whole site, and has another range in Slurm or no key at all.
#include <fmt/core.h>

#include "base/text/strings.h"
#include "slurm/export/translation.h"

namespace allot::slurm::exporting {
namespace {

constexpr std::uint32_t kLargestShortValue = 65533;  // of the keys that Slurm keeps in 16 bits

void note_changed(Translation& work, KeyPath key, const std::string& from, const std::string& to) {
  std::string difference = fmt::format("Slurm cannot have {} for {}, and gets {}.", from, key.back(), to);
  work.notes.push_back({Topic::value_range, std::move(key), std::move(difference),
                        "If that will not do, choose another value and export again."});
}

void bound(Translation& work, KeyPath key, Seconds& value, Seconds least, Seconds most) {
  const Seconds kept = std::clamp(value, least, most);
  if (kept != value)
    note_changed(work, std::move(key), fmt::format("{} s", value.count()), fmt::format("{} s", kept.count()));
  value = kept;
}

void bound_times(Translation& work) {
  Site& site = work.site;
  const auto bound_short = [&](KeyPath key, Seconds& value) {
    bound(work, std::move(key), value, Seconds{0}, Seconds{kLargestShortValue});
  };
  bound_short({"jobs", "kill_wait"}, site.kill_wait);
  bound_short({"upkeep", "health_interval"}, site.upkeep.health_interval);
  bound_short({"upkeep", "command_timeout"}, site.upkeep.command_timeout);
  bound_short({"upkeep", "unkillable_after"}, site.upkeep.unkillable_after);
  bound_short({"failure", "node_timeout"}, site.failure.node_timeout);
  bound_short({"power", "off_time"}, site.power.off_time);
  bound_short({"power", "boot_timeout"}, site.power.boot_timeout);
  // To Slurm, 0 means for ever.
  bound(work, {"jobs", "keep_listed"}, site.min_job_age, Seconds{2}, Seconds{INT32_MAX});
}

// Only their order or their proportions count, and those are kept as far as they can be.
void bound_ranks(Translation& work) {
  auto& partitions = work.site.partitions;
  std::set<std::uint32_t> tiers;
  for (const Partition& each : partitions) tiers.insert(each.tier);
  const std::uint64_t highest = std::ranges::max(partitions, {}, &Partition::priority).priority;
  for (Partition& each : partitions) {
    const auto change = [&](const char* key, std::uint32_t& value, std::uint64_t to) {
      if (value != to)
        note_changed(work, {"partitions", each.name, key}, std::to_string(value), std::to_string(to));
      value = static_cast<std::uint32_t>(to);
    };
    if (*tiers.rbegin() > kLargestShortValue)
      change("tier", each.tier,
             static_cast<std::uint64_t>(std::distance(tiers.begin(), tiers.find(each.tier))) + 1);
    if (highest > kLargestShortValue)
      change("priority", each.priority, std::uint64_t{each.priority} * kLargestShortValue / highest);
  }
}

// It becomes part of the names of the database's tables.
void bound_name(Translation& work) {
  constexpr std::size_t kLongest = 40;
  std::string name = to_lower(work.site.name).substr(0, kLongest);
  std::ranges::replace(name, '.', '-');
  if (name != work.site.name) note_changed(work, {"name"}, work.site.name, name);
  work.site.name = name;
}

void note_scheduling(Translation& work) {
  const Site& site = work.site;
  if (site.policy != SchedulingPolicy::backfill && site.policy != SchedulingPolicy::fcfs) {
    work.notes.push_back(
        {Topic::scheduling_policy,
         {"policy"},
         fmt::format(
             "Slurm has no {} policy. It gets backfill, which plans by time limits for as many jobs as it "
             "reaches in each pass.",
             name_of(site.policy)),
         site.policy == SchedulingPolicy::predictive
             ? "Ask users for close time limits, which `allot fit` suggests, and consider a lower "
               "PriorityWeightAge."
             : "bf_max_job_test and bf_max_job_part in SchedulerParameters set how far it reaches."});
  }
  if (!site.time_zone.empty()) {
    work.notes.push_back(
        {Topic::time_zone,
         {"time_zone"},
         "Slurm has no time zone of its own. Repeating reservations follow the controller's clock.",
         fmt::format("Run slurmctld in the zone {}.", site.time_zone)});
  }
  if (site.mpi == MpiSupport::both) {
    work.notes.push_back({Topic::mpi,
                          {"jobs", "mpi"},
                          "Slurm's srun offers PMIx or PMI-2, and not both. The default is PMIx.",
                          "Have users of MPICH type `srun --mpi=pmi2`."});
  }
}

// What every site's users would find, whatever its rules.
void note_submissions(Translation& work) {
  const Site& site = work.site;
  const auto note = [&](const char* difference, const char* remedy) {
    work.notes.push_back({Topic::submission, {}, difference, remedy});
  };
  if (std::ranges::any_of(site.partitions, [](const Partition& each) { return each.max_time.has_value(); })) {
    note(
        "Slurm refuses --time=0 where there is a time limit, and a --time past the limit even with a "
        "--time-min "
        "within it. allot gives such jobs the limit.",
        "Have those scripts ask for no more than the limit.");
  }
  if (work.rules.site().qos.size() == 1) {
    note(
        "While there is only the QOS normal, allot lets a job name a QOS that does not exist. Slurm refuses "
        "or "
        "ignores it.",
        "Take --qos out of those scripts.");
  }
  if (site.partitions.size() > 1) {
    note("A job that is sent to several partitions stays listed in those that cannot run it.",
         "Nothing needs doing.");
  }
  if (std::ranges::any_of(site.partitions,
                          [](const Partition& each) { return each.max_memory_per_cpu_mib.has_value(); })) {
    note("Slurm refuses --mem=0 on a node that has more memory than MaxMemPerCPU allows its CPUs.",
         "Have those scripts name an amount.");
    note(
        "Where a job's --mem is past MaxMemPerCPU, Slurm may add CPUs only in multiples of its "
        "--cpus-per-task, "
        "and so fewer than allot does.",
        "Nothing needs doing, unless those CPUs must be billed.");
  }
}

void note_commands(Translation& work) {
  const Site& site = work.site;
  const auto check = [&](const char* table, const char* key, const SiteCommand& command) {
    const std::string words = join(command, " ");
    if (words == printable(words)) return;
    work.notes.push_back(
        {Topic::site_command,
         {table, key},
         fmt::format("The script for {} has a ? for each control character of the command.", key),
         "Put the command in a script of your own, name that, and export again."});
  };
  check("upkeep", "prolog", site.upkeep.prolog);
  check("upkeep", "epilog", site.upkeep.epilog);
  check("upkeep", "health_check", site.upkeep.health_check);
  check("upkeep", "reboot", site.upkeep.reboot);
  check("power", "off", site.power.off);
  check("power", "on", site.power.on);
  check("mail", "sendmail", site.mail.sendmail);
  if (!site.upkeep.health_check.empty()) {
    work.notes.push_back(
        {Topic::site_command,
         {"upkeep", "health_check"},
         "Slurm ignores a health check's status, and kills it after 60 s. health-check.sh drains "
         "and resumes the node by that status.",
         "See that the check ends within 50 s, after which the script takes it to have failed."});
  }
  if (site.power.saves_power()) {
    work.notes.push_back(
        {Topic::boot_time,
         {"power", "boot_time"},
         "Slurm's plan allows no time for a boot, and it runs the commands for power as its own user.",
         "Give the user slurm the rights that those commands need."});
  }
}

void note_failures(Translation& work) {
  const FailurePolicy& failure = work.site.failure;
  work.notes.push_back(
      {Topic::fence,
       {"failure", "fence"},
       fmt::format(
           "Slurm requeues the jobs of a silent node {}, so they may run twice at once.",
           failure.fence.empty() ? "without knowing that they are gone" : "and runs no fence command first"),
       "`strigger --set --node --down --program=PATH` can power such a node off, though only afterwards."});
  if (failure.suspect_percent == 0) return;
  work.notes.push_back({Topic::failing_nodes,
                        {"failure", "suspect_percent"},
                        "Slurm does not drain a node because jobs fail there that succeed elsewhere.",
                        "Rely on a health check."});
}

void translate_variables(Translation& work) {
  auto& variables = work.site.variables;
  const auto is_no_line = [](const std::string& each) { return each != printable(each); };
  for (const std::string& each : variables) {
    if (!is_no_line(each)) continue;
    const std::string name{cut(each, '=').first};
    work.notes.push_back(
        {Topic::variables,
         {"variables", name},
         fmt::format("{} is left out, since its value has a line end or a control character.", name),
         "Set it in the users' profile."});
  }
  std::erase_if(variables, is_no_line);
  if (variables.empty()) return;
  work.notes.push_back(
      {Topic::variables,
       {"variables"},
       "Slurm has no variables of a site's own. task-prolog.sh sets them for each script and task "
       "that lacks them.",
       "Change them there from now on, on every node."});
}

void note_advice(Translation& work) {
  const Site& site = work.site;
  if (site.mail.enabled) {
    work.notes.push_back(
        {Topic::mail,
         {"mail"},
         "Slurm's mail has only a subject, with no diagnosis, and --mail-type=END may not cover a job "
         "that failed.",
         "Have users ask for END,FAIL, and type `allot doctor JOB`."});
  }
  if (!site.problems.empty() || !site.support.empty()) {
    work.notes.push_back(
        {Topic::known_problems,
         {site.problems.empty() ? "support" : "problems"},
         "Slurm has no place for the site's known problems, or for whom users should write to.",
         "Keep the site file, and put them in the site's own documentation."});
  }
}

void note_descriptions(Translation& work) {
  const Site& site = work.site;
  const auto has_details = [](const Node& node) {
    return !node.description.empty() || node.clock_mhz || node.installed_memory_mib > node.memory_mib;
  };
  if (std::ranges::any_of(site.nodes, has_details) ||
      std::ranges::any_of(site.partitions, [](const Partition& each) { return !each.description.empty(); })) {
    work.notes.push_back(
        {Topic::description,
         {},
         "Clock rates, installed memory and the descriptions of nodes and partitions are only comments "
         "in slurm.conf.",
         "Put what users need of them in the site's own documentation."});
  }
  const auto is_changed = [](const auto& holder, const std::string& text) {
    return holder.line != 0 && (text != to_lower(text) || text.find_first_of("'\"") != std::string::npos);
  };
  if (std::ranges::any_of(site.qos, [&](const Qos& each) { return is_changed(each, each.description); }) ||
      std::ranges::any_of(site.accounts, [&](const Account& each) {
        return is_changed(each, each.description + each.organization);
      })) {
    work.notes.push_back({Topic::description,
                          {},
                          "Slurm keeps the texts of accounts and QOS in lower case, with ` for each quote.",
                          "Nothing needs doing."});
  }
}

}  // namespace

void translate_settings(Translation& work) {
  for (const auto step :
       {bound_times, bound_ranks, bound_name, note_scheduling, note_submissions, note_commands, note_failures,
        translate_variables, note_advice, note_descriptions}) {
    step(work);
  }
}

}  // namespace allot::slurm::exporting
