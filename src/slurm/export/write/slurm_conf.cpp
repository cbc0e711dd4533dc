// slurm.conf, with the settings that make Slurm behave as allot does.
#include <fmt/core.h>

#include "base/text/hostlist.h"
#include "base/text/repeats.h"
#include "base/text/strings.h"
#include "model/limits.h"
#include "slurm/export/write/files.h"
#include "slurm/export/write/settings.h"

namespace allot::slurm::exporting {
namespace {

// A setting on each line, with comments between them.
struct Section : Settings {
  explicit Section(std::string_view title) { words.push_back(fmt::format("\n# ---- {} ----", title)); }

  void remark(std::string_view line) { words.push_back(fmt::format("# {}", line)); }
  [[nodiscard]] std::string lines() const { return join(words, "\n") + '\n'; }
};

Section daemons(const Translation& work) {
  Section section{"Daemons"};
  section.text("ClusterName", work.site.name);
  section.text("SlurmctldHost", work.origin.controller);
  section.text("SlurmUser", "slurm");
  section.text("AuthType", "auth/munge");
  section.text("StateSaveLocation", "/var/spool/slurmctld");
  section.text("SlurmdSpoolDir", "/var/spool/slurmd");
  section.text("SlurmctldLogFile", "/var/log/slurm/slurmctld.log");
  section.text("SlurmdLogFile", "/var/log/slurm/slurmd.log");
  std::vector<std::string> parameters{"node_reg_mem_percent=90"};
  if (work.preemption != Preemption::none) parameters.emplace_back("preempt_send_user_signal");
  section.remark("A kernel reports less memory than is installed, and that is no reason to drain its node.");
  section.list("SlurmctldParameters", parameters);
  return section;
}

Section jobs(const Site& site, const Programs& programs) {
  Section section{"Jobs"};
  section.remark("Jobs share nodes. Each gets whole cores and its own memory, and cgroups hold it to them.");
  section.text("SelectType", "select/cons_tres");
  section.text("SelectTypeParameters", "CR_Core_Memory");
  section.text("ProctrackType", "proctrack/cgroup");
  section.text("TaskPlugin", "task/cgroup,task/affinity");
  section.text("JobAcctGatherType", "jobacct_gather/cgroup");
  section.remark("Refuse a job that none of its partitions could ever run.");
  section.text("EnforcePartLimits", "ANY");
  section.remark("These two are allot's limits. Slurm slows down beyond a few hundred thousand jobs.");
  section.number("MaxArraySize", limits::kArrayIndex + 1);
  section.number("MaxJobCount", limits::kQueuedJobs);
  section.number("JobRequeue", site.requeue_by_default ? 1 : 0);
  section.seconds("KillWait", site.kill_wait);
  section.seconds("MinJobAge", site.min_job_age);
  const char* offered = site.mpi == MpiSupport::pmi2 ? "pmi2" : "pmix";
  section.text("MpiDefault", site.mpi == MpiSupport::none ? "none" : offered);
  section.text("TaskProlog", programs.task_prolog);
  section.text("MailProg", programs.mail);
  section.text("MailDomain", escaped(site.mail.domain));
  return section;
}

// Slurm plans no further ahead than its window, which should span the longest job. It advises against more
// than 30 days, and for coarser steps in a longer window.
std::vector<std::string> backfill_parameters(const Site& site) {
  constexpr Minutes kLongest = std::chrono::days{30};
  constexpr int kSteps = 1440;
  Minutes window = std::chrono::days{1};
  for (const Partition& each : site.partitions)
    window = std::clamp(each.max_time.value_or(kLongest), window, kLongest);
  return {"bf_continue", fmt::format("bf_window={}", window.count()),
          fmt::format("bf_resolution={}", Seconds{window}.count() / kSteps)};
}

Section scheduling(const Site& site) {
  Section section{"Scheduling"};
  const bool backfills = site.policy != SchedulingPolicy::fcfs;
  section.text("SchedulerType", backfills ? "sched/backfill" : "sched/builtin");
  auto parameters = backfills ? backfill_parameters(site) : std::vector<std::string>{};
  if (!site.switches.empty()) {
    parameters.push_back(fmt::format("max_switch_wait={}", Seconds{std::chrono::days{30}}.count()));
    section.text("TopologyPlugin", "topology/tree");
  }
  section.list("SchedulerParameters", parameters);

  const PriorityWeights weights = site.priority.value_or(usual_weights(site.policy));
  section.text("PriorityType", "priority/multifactor");
  section.number("PriorityWeightFairshare", weights.fair_share);
  section.number("PriorityWeightQOS", weights.qos);
  section.number("PriorityWeightPartition", weights.partition);
  section.number("PriorityWeightAge", weights.age);
  section.number("PriorityWeightJobSize", weights.size);
  section.text("PriorityFavorSmall", weights.favour_small ? "YES" : "");
  section.time("PriorityMaxAge", weights.max_age);
  if (site.half_life == Seconds{0}) {
    section.number("PriorityDecayHalfLife", 0);
    section.text("PriorityUsageResetPeriod", "NONE");
  } else {
    section.time("PriorityDecayHalfLife", site.half_life);
  }
  return section;
}

Section preemption(Preemption kind) {
  Section section{"Preemption"};
  section.text("PreemptType", kind == Preemption::by_qos ? "preempt/qos" : "preempt/partition_prio");
  section.text("PreemptMode", "REQUEUE");
  section.remark(
      "A job gets its --signal as its grace time begins. On 22.05 SlurmctldParameters sees to that,");
  section.remark("and the next line is an error. Uncomment it on 23.02 or later.");
  section.remark("PreemptParameters=send_user_signal");
  return section;
}

// Slurm can limit and bill only the resources that it tracks.
Section accounting(const Translation& work) {
  std::vector<std::string> tracked;
  for (const Node& node : work.rules.site().nodes) {
    for (const std::string& model : node.gpus) tracked.push_back(tres_name({Resource::Kind::gpu, model}));
  }
  const bool has_gpus = !tracked.empty();
  if (has_gpus) tracked.insert(tracked.begin(), tres_name({Resource::Kind::gpu}));
  drop_repeats(tracked);
  std::vector<std::string> licences;
  for (const Licence& each : work.site.licences) {
    tracked.push_back(tres_name({Resource::Kind::licence, each.name}));
    licences.push_back(fmt::format("{}:{}", each.name, each.count));
  }
  Section section{"Accounting and resources"};
  section.text("AccountingStorageType", "accounting_storage/slurmdbd");
  section.text("AccountingStorageHost", work.origin.controller);
  section.text("AccountingStorageEnforce", work.enforces ? "associations,limits,qos" : "");
  section.text("AccountingStoreFlags", "job_comment,job_script");
  section.list("AccountingStorageTRES", tracked);
  section.text("GresTypes", has_gpus ? "gpu" : "");
  section.list("Licenses", licences);
  return section;
}

Section upkeep(const Site& site, const Programs& programs) {
  Section section{"Upkeep of nodes"};
  section.seconds("SlurmdTimeout", site.failure.node_timeout);
  section.remark("A node that was down for its silence is used again as soon as it reports.");
  section.number("ReturnToService", 2);
  section.seconds("UnkillableStepTimeout", site.upkeep.unkillable_after);
  section.text("Prolog", programs.prolog);
  section.text("Epilog", programs.epilog);
  section.seconds("PrologEpilogTimeout", site.upkeep.command_timeout);
  section.text("HealthCheckProgram", programs.health_check);
  if (!programs.health_check.empty()) section.seconds("HealthCheckInterval", site.upkeep.health_interval);
  section.text("RebootProgram", programs.reboot);
  section.seconds("ResumeTimeout", site.power.boot_timeout);
  return section;
}

Section power(const Translation& work, const Programs& programs) {
  const PowerPolicy& policy = work.site.power;
  std::set<std::string> spared{policy.keep_on.begin(), policy.keep_on.end()};
  spared.insert(work.origin.controller);
  std::vector<std::string> kept_on;
  for (const Node& node : work.site.nodes) {
    if (spared.contains(node.name)) kept_on.push_back(node.name);
  }
  Section section{"Power saving"};
  section.text("SuspendProgram", programs.power_off);
  section.text("ResumeProgram", programs.power_on);
  section.seconds("SuspendTime", policy.idle_time);
  section.seconds("SuspendTimeout", policy.off_time);
  section.text("SuspendExcNodes", compress_hostlist(kept_on));
  return section;
}

}  // namespace

std::string slurm_conf(const Translation& work, const Programs& programs) {
  const Site& site = work.site;
  std::string text = comment(
      fmt::format("Cluster {}, for Slurm 22.05 to 26.05. Written by `allot export slurm`.", site.name));
  text += comment("Every host needs the same copy.");
  if (!site.support.empty()) text += comment("Support: " + site.support);
  text += daemons(work).lines() + jobs(site, programs).lines() + scheduling(site).lines();
  if (work.preemption != Preemption::none) text += preemption(work.preemption).lines();
  text += accounting(work).lines() + upkeep(site, programs).lines();
  if (site.power.saves_power()) text += power(work, programs).lines();
  return text + Section{"Nodes"}.lines() + node_lines(site) + Section{"Partitions"}.lines() +
         partition_lines(work);
}

}  // namespace allot::slurm::exporting
