// The top of slurm.conf: how jobs are ordered, placed and preempted.
#include <algorithm>

#include "base/text/printed.h"
#include "base/text/strings.h"
#include "model/limits.h"
#include "slurm/import/convert/parts.h"
#include "slurm/import/convert/values.h"

namespace allot::slurm {
namespace {

constexpr std::string_view kWeights =
    "PriorityWeightAge PriorityWeightFairshare PriorityWeightJobSize PriorityWeightPartition "
    "PriorityWeightQOS PriorityWeightAssoc PriorityWeightTRES";

bool has_any(std::string_view list, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return is_among(word, list); });
}

bool is_linear(const Record& conf) { return plugin_name(conf.value("SelectType")) == "linear"; }

// "30", or "energy=10,task=30".
Seconds sampling_of(std::string_view frequencies) {
  for (const std::string_view item : split(frequencies, ',')) {
    const auto [kind, interval] = cut(item, '=');
    if (!interval || equals_ignoring_case(kind, "task"))
      return seconds(interval.value_or(kind)).value_or(Seconds{0});
  }
  return Seconds{30};
}

void read_gathering(const Record& conf, Traits& traits) {
  const std::string plugin = plugin_name(conf.value("JobAcctGatherType"));
  if (plugin == "linux") traits.gatherer = Traits::Gatherer::processes;
  if (plugin == "cgroup") traits.gatherer = Traits::Gatherer::cgroup;
  traits.counts_file_cache =
      plugin == "cgroup" && !is_among("no_file_cache", conf.value("JobAcctGatherParams"));
  if (traits.gatherer != Traits::Gatherer::none)
    traits.sampling = sampling_of(conf.value("JobAcctGatherFrequency"));
}

void read_backfill(const Record& conf, Traits& traits) {
  const auto count = [&](std::string_view name, std::uint32_t usual) {
    return parse_u32(in_tres(conf.value("SchedulerParameters"), name)).value_or(usual);
  };
  traits.backfill_depth = count("bf_max_job_test", 500);
  traits.backfill_interval = Seconds{count("bf_interval", 30)};
}

void read_priority(Conversion& conversion, Fields& conf) {
  Site& site = conversion.site;
  conf.take("PriorityType");
  if (!conversion.traits.weighs_jobs) {
    for (const std::string_view keys :
         {kWeights, {"PriorityFlags PriorityMaxAge PriorityFavorSmall PriorityDecayHalfLife"}})
      conf.omit_all(keys, Loss::none, "it has no effect under priority/basic");
    return;
  }
  PriorityWeights& weights = site.priority.emplace(PriorityWeights{0, 0, 0, 0, 0});
  conf.read("PriorityWeightAge", weights.age, whole_number);
  conf.read("PriorityWeightFairshare", weights.fair_share, whole_number);
  conf.read("PriorityWeightJobSize", weights.size, whole_number);
  conf.read("PriorityWeightPartition", weights.partition, whole_number);
  conf.read("PriorityWeightQOS", weights.qos, whole_number);
  conf.read("PriorityFavorSmall", weights.favour_small, yes_or_no);
  std::optional<Minutes> time;
  if (conf.read("PriorityMaxAge", time, time_limit) && time) weights.max_age = *time;
  if (conf.read("PriorityDecayHalfLife", time, time_limit)) site.half_life = time.value_or(Minutes{0});
  if (const Setting* flags = conf.take("PriorityFlags")) {
    for (const std::string& flag : items_of(flags->value)) {
      if (!equals_ignoring_case(flag, "FAIR_TREE"))
        conf.omit(*flags, Loss::scheduling, "allot's priority has no such option", flag);
    }
  }
}

void read_selection(Conversion& conversion, Fields& conf, Regime& regime) {
  conf.take("SelectType");
  regime.partition.exclusive = is_linear(conf.record());
  if (!conversion.traits.schedules_memory)
    conf.remark("Memory that is not scheduled", Loss::behaviour, "allot gives each job its own memory");
  const Setting* parameters = conf.take("SelectTypeParameters");
  if (parameters == nullptr) return;
  const bool has_threads =
      std::ranges::any_of(conversion.site.nodes, [](const Node& node) { return node.threads_per_core > 1; });
  for (const std::string& item : items_of(parameters->value)) {
    const bool by_thread = is_among(item, "CR_CPU,CR_CPU_Memory");
    if (is_among(item, "CR_Core,CR_Core_Memory,NONE") || (by_thread && !has_threads) ||
        regime.partition.exclusive)
      continue;
    if (by_thread || is_among(item, "CR_Socket,CR_Socket_Memory,CR_Memory,CR_ONE_TASK_PER_CORE")) {
      conf.omit(*parameters, Loss::scheduling, "allot counts threads as CPUs, and gives out whole cores",
                item);
    } else {
      conf.omit(*parameters, Loss::behaviour, "allot places jobs in its own way", item);
    }
  }
}

void read_preemption(Fields& conf, Regime& regime) {
  const std::string type = plugin_name(conf.record().value("PreemptType"));
  conf.take("PreemptType");
  if (type == "partition_prio") regime.preemption = Regime::Preemption::by_partition;
  if (type == "qos") regime.preemption = Regime::Preemption::by_qos;
  const Setting* mode = conf.take("PreemptMode");
  if (mode == nullptr) return;
  regime.preempt_mode = preempt_mode(mode->value).value_or(PreemptMode::off);
  for (const std::string& item : items_of(mode->value)) {
    if (!preempt_mode(item)) conf.omit(*mode, Loss::scheduling, kNoSuspending, item);
  }
}

void read_jobs(Site& site, Fields& conf) {
  conf.read("KillWait", site.kill_wait, seconds);
  conf.read("JobRequeue", site.requeue_by_default, yes_or_no);
  if (conf.record().value("MinJobAge") == "0")
    conf.omit_all("MinJobAge", Loss::behaviour, "finished jobs leave squeue in allot");
  conf.read("MinJobAge", site.min_job_age, seconds);
  if (const Setting* mpi = conf.take("MpiDefault")) {
    const std::string plugin = plugin_name(mpi->value);
    if (plugin.starts_with("pmix")) site.mpi = MpiSupport::pmix;
    if (plugin == "pmi2") site.mpi = MpiSupport::pmi2;
    if (site.mpi == MpiSupport::none && plugin != "none" && !plugin.empty())
      conf.omit(*mpi, Loss::behaviour, "allot offers pmix and pmi2");
  }
  if (is_among(conf.record().value("MailProg"), "/bin/true,/usr/bin/true,/bin/false,/usr/bin/false"))
    site.mail.enabled = conf.take("MailProg") == nullptr;
  if (const Setting* domain = conf.take("MailDomain")) site.mail.domain = domain->value;
}

void read_tuning(Fields& conf) {
  if (parse_u64(conf.record().value("MaxArraySize")) == std::uint64_t{limits::kArrayIndex} + 1)
    conf.take("MaxArraySize");
  if (parse_u64(conf.record().value("MaxJobCount")) == limits::kQueuedJobs) conf.take("MaxJobCount");
  const Setting* parameters = conf.take("SchedulerParameters");
  if (parameters == nullptr) return;
  for (const std::string& item : items_of(parameters->value)) {
    const std::string name = to_lower(cut(item, '=').first);
    const bool saves_work =
        name.starts_with("bf_") || name.starts_with("sched_") ||
        is_among(name,
                 "batch_sched_delay,build_queue_timeout,default_queue_depth,defer,defer_batch,max_rpc_cnt,"
                 "max_sched_time,partition_job_depth");
    conf.omit(*parameters, saves_work ? Loss::none : Loss::behaviour,
              saves_work ? "allot's scheduler needs no tuning" : "allot's scheduler has no such option",
              item);
  }
}

void read_enforcement(Fields& conf, Regime& regime) {
  const Setting* enforced = conf.take("AccountingStorageEnforce");
  if (enforced == nullptr) return;
  regime.enforces_qos = has_any(enforced->value, {"qos", "all"});
  for (const std::string& item : items_of(enforced->value)) {
    if (is_among(item, "wckeys,nojobs,nosteps"))
      conf.omit(*enforced, Loss::behaviour, "allot's accounting has no such option", item);
  }
}

void read_licences(Site& site, Fields& conf) {
  Quantities licences;
  conf.read("Licenses", licences, parse_licences);
  for (const auto& [resource, count] : licences)
    site.licences.push_back({.name = resource.name, .count = static_cast<std::uint32_t>(count)});
}

}  // namespace

// Where the releases differ on a default, it is that of the latest.
Traits traits_of(const Record& conf) {
  Traits traits{.version = std::string{conf.value("SLURM_VERSION")}};
  const std::string_view enforced = conf.value("AccountingStorageEnforce");
  const std::string_view hidden = conf.value("PrivateData");
  const std::string_view flags = conf.value("PriorityFlags");
  const std::string selection = to_lower(conf.value("SelectTypeParameters"));
  const std::string priority = plugin_name(conf.value("PriorityType"));
  traits.has_accounting = plugin_name(conf.value("AccountingStorageType")) == "slurmdbd";
  traits.enforces_limits = has_any(enforced, {"limits", "safe", "all", "2"});
  traits.enforces_accounts =
      traits.enforces_limits || has_any(enforced, {"associations", "qos", "wckeys", "1"});
  traits.hides_jobs = has_any(hidden, {"jobs", "job", "all"});
  traits.hides_usage = has_any(hidden, {"usage", "all"});
  traits.schedules_memory =
      selection.find("memory") != std::string::npos || (selection.empty() && !is_linear(conf));
  traits.backfills = plugin_name(conf.value("SchedulerType")) != "builtin";
  traits.weighs_jobs = priority == "multifactor" || (priority.empty() && conf.find(kWeights) != nullptr);
  traits.has_fair_tree = traits.weighs_jobs && !has_any(flags, {"NO_FAIR_TREE", "DEPTH_OBLIVIOUS"});
  traits.bills_the_most = has_any(flags, {"MAX_TRES", "MAX_TRES_GRES"});
  traits.stores_scripts = is_among("job_script", conf.value("AccountingStoreFlags"));
  read_gathering(conf, traits);
  if (traits.backfills) read_backfill(conf, traits);
  return traits;
}

Regime convert_settings(Conversion& conversion, Fields& conf) {
  Site& site = conversion.site;
  Regime regime;
  conf.take("SLURM_VERSION");
  const Setting* name = conf.take("ClusterName");
  site.name = name != nullptr ? name->value : "allot";
  site.time_zone = conversion.records->time_zone;
  conf.take("SchedulerType");
  site.policy = conversion.traits.backfills ? SchedulingPolicy::backfill : SchedulingPolicy::fcfs;
  read_tuning(conf);
  read_enforcement(conf, regime);
  read_priority(conversion, conf);
  read_selection(conversion, conf, regime);
  read_memory_rules(conf, regime.partition);
  read_preemption(conf, regime);
  read_jobs(site, conf);
  read_licences(site, conf);
  return regime;
}

}  // namespace allot::slurm
