#include "site/read/key_advice.h"

#include <fmt/core.h>

#include <array>

#include "base/among.h"
#include "base/text/strings.h"

namespace allot::site {
namespace {

// Words that stand for `ours` in any table that has the key which `ours` begins with.
struct Synonyms {
  std::string_view words;
  std::string_view ours;
};

constexpr auto kSynonyms = std::to_array<Synonyms>({
    {"clustername cluster", "name"},
    {"tz zone", "time_zone"},
    {"admins admin slurmuser", "administrators"},
    {"env environment", "variables"},
    {"partitionname queues", "partitions"},
    {"nodename hosts hostlist", "names"},
    {"nodename hosts hostlist nodelist", "nodes"},
    {"cpus procs corespersocket", "cores = the number in all sockets together"},
    {"threads", "threads_per_core"},
    {"realmemory memspeclimit", "usable_memory"},
    {"mem ram installedmemory", "memory"},
    {"gres gresgpu", "gpus = { MODEL = COUNT }"},
    {"file devices", "gpu_devices"},
    {"clockrate frequency speed", "clock"},
    {"maxwall maxwalldurationperjob timelimit walltime time", "max_time"},
    {"defmempercpu defaultmempercpu", "default_memory_per_cpu"},
    {"defmempernode defaultmempernode", "default_memory_per_node"},
    {"maxmempercpu", "max_memory_per_cpu"},
    {"maxmempernode", "max_memory_per_node"},
    {"prioritytier", "tier"},
    {"priorityjobfactor", "priority"},
    {"oversubscribe", "exclusive"},
    {"gracetime", "grace"},
    {"preempt", "preempts"},
    {"preemptmode", "when_preempted"},
    {"tresbillingweights", "billing = { per_cpu = 1, per_gb = 0.25 }"},
    {"cpu cpus core", "per_cpu"},
    {"mem memory", "per_gb"},
    {"gpu gpus gresgpu", "per_gpu"},
    {"groups", "allow_groups"},
    {"accounts", "allow_accounts"},
    {"cores", "cpus"},
    {"maxnodes", "per_job = { nodes = COUNT }"},
    {"maxtres maxtresperjob maxcpus", "per_job = { cpus = COUNT }"},
    {"maxtrespu maxtresperuser", "per_user = { cpus = COUNT }"},
    {"maxjobs maxjobspu maxjobsperuser", "per_user = { running_jobs = COUNT }"},
    {"maxsubmit maxsubmitjobs maxsubmitpu maxsubmitjobsperuser", "per_user = { submitted_jobs = COUNT }"},
    {"maxtrespa maxtresperaccount", "per_account = { cpus = COUNT }"},
    {"maxjobspa maxjobsperaccount", "per_account = { running_jobs = COUNT }"},
    {"grptres grpcpus grpnodes", "total = { cpus = COUNT }"},
    {"grpjobs", "total = { running_jobs = COUNT }"},
    {"grpsubmit grpsubmitjobs", "total = { submitted_jobs = COUNT }"},
    {"jobs maxjobs", "running_jobs"},
    {"fairshare", "shares"},
    {"members", "users"},
    {"qoslevel", "qos"},
    {"defqos", "default_qos"},
    {"expires expiry end", "until"},
    {"starttime from begin", "start"},
    {"endtime until", "end"},
    {"maint flags", "maintenance = true"},
    {"magnetic", "automatic"},
    {"hours days", "weekly = \"Mon-Fri 08:00-20:00\""},
    {"jobrequeue requeuebydefault", "requeue"},
    {"minjobage", "keep_listed"},
    {"prioritydecayhalflife", "half_life"},
    {"prioritymaxage", "max_age"},
    {"priorityfavorsmall", "favour_small"},
    {"priorityweightage", "age"},
    {"priorityweightfairshare", "fair_share"},
    {"priorityweightjobsize jobsize", "size"},
    {"priorityweightpartition", "partition"},
    {"priorityweightqos", "qos"},
    {"mpidefault", "mpi"},
    {"scheduler schedulertype scheduling", "policy"},
    {"topology switchname", "switches"},
    {"healthcheckprogram", "health_check"},
    {"healthcheckinterval interval", "health_interval"},
    {"rebootprogram", "reboot"},
    {"prologepilogtimeout timeout", "command_timeout"},
    {"unkillablesteptimeout", "unkillable_after"},
    {"slurmdtimeout timeout", "node_timeout"},
    {"suspendprogram poweroff", "off"},
    {"resumeprogram poweron", "on"},
    {"suspendtime", "idle_time"},
    {"suspendtimeout", "off_time"},
    {"resumetimeout", "boot_timeout"},
    {"suspendexcnodes", "keep_on"},
});

// Keys that belong under `ours`.
constexpr auto kHomes = std::to_array<Synonyms>({
    {"timezone administrators clustername policy scheduler", "at the top of the file, above every [heading]"},
    {"requeue jobrequeue killwait keeplisted minjobage keephistory purgejobafter mpi mpidefault",
     "under [jobs]"},
    {"prolog epilog healthcheck healthcheckprogram reboot rebootprogram", "under [upkeep]"},
    {"nodetimeout slurmdtimeout fence", "under [failure]"},
    {"suspendprogram resumeprogram suspendtime resumetimeout idletime boottime keepon", "under [power]"},
    {"trusted", "under [[nodes]]"},
    {"halflife maxage prioritydecayhalflife prioritymaxage priorityweightage priorityweightfairshare",
     "under [priority]"},
    {"until expires expiry", R"(for a member, as in users = [{ name = "NAME", until = 2030-03-31 }])"},
    {"maxtime defaulttime defmempercpu maxmempercpu", "under [partitions.NAME] or [partition_defaults]"},
});

std::string bare(std::string_view key) {
  std::string word = to_lower(key);
  std::erase_if(word, [](char c) { return c == '_' || c == '-' || c == ' ' || c == '/'; });
  return word;
}

}  // namespace

KeyAdvice advice_for_key(const Value& entry, const std::vector<std::string_view>& known) {
  const std::string word = bare(entry.key);
  for (const std::string_view key : known) {
    if (bare(key) == word) return {key, fmt::format("write {}", key)};
  }
  for (const auto& [words, ours] : kSynonyms) {
    const std::string_view key = cut(ours, ' ').first;
    if (is_among(key, known) && is_among(word, split(words, ' ')))
      return {key, fmt::format("write {}", ours)};
  }
  if (const auto key = closest_word(entry.key, known)) return {*key, fmt::format("the closest is {}", *key)};
  for (const auto& [words, home] : kHomes) {
    if (is_among(word, split(words, ' '))) return {"", fmt::format("that is set {}", home)};
  }
  if (entry.kind == Value::Kind::table && is_among("parent", known))
    return {"", "an account beneath this one is [accounts.NAME], with this one as its parent"};
  if (entry.kind == Value::Kind::table && is_among("blocked", known))
    return {"", R"(a name with a dot needs quotes, as in [users."ada.l"])"};
  return {"", "the keys here are " + join({known.begin(), known.end()}, ", ")};
}

}  // namespace allot::site
