#include "slurm/import/convert/catalogue.h"

#include <array>
#include <span>

namespace allot::slurm {
namespace {

using enum Loss;

constexpr std::string_view kOff = "0 -1 no none false unlimited infinite 00:00:00";

struct Entry {
  std::string_view keys;
  Loss loss;
  std::string_view why;
  std::string_view defaults = kOff;  // the values that change nothing; spaces part them
};

constexpr std::string_view kPlumbing = "allot needs no counterpart";
constexpr std::string_view kNoLimit = "allot has no such limit";
constexpr std::string_view kNoHook = "allot runs no such program";
constexpr std::string_view kByHand = "a node's state is not in the site file; set it with scontrol update";

// These may hold passwords, so no value of theirs is shown.
constexpr std::string_view kClusterPlumbing =
    "AccountingStorageBackupHost AccountingStorageExternalHost "
    "AccountingStorageHost "
    "AccountingStorageLoc AccountingStorageParameters AccountingStoragePass AccountingStoragePort "
    "AccountingStorageTRES AccountingStorageType AccountingStorageUser AccountingStoreFlags "
    "AccountingStoreJobComment AcctGatherNodeFreq AuthAltParameters AuthAltTypes AuthInfo AuthType "
    "BatchStartTimeout BcastExclude BcastParameters CacheGroups CertgenParameters CertgenType "
    "CertmgrParameters CertmgrType CheckpointType CliFilterParameters CommunicationParameters CompleteWait "
    "ControlAddr ControlMachine CoreSpecPlugin CpuFreqGovernors CredType CryptoType DataParserParameters "
    "DebugFlags EioTimeout EpilogMsgTime ExtSensorsFreq ExtSensorsType FastSchedule FirstJobId GetEnvTimeout "
    "GpuFreqDef GresTypes GroupUpdateForce GroupUpdateTime HashPlugin HttpParserType InteractiveStepOptions "
    "JobAcctGatherFrequency JobAcctGatherParams JobAcctGatherType JobCompHost JobCompLoc JobCompParams "
    "JobCompPass JobCompPassScript JobCompPort JobCompUser JobCredentialPrivateKey "
    "JobCredentialPublicCertificate LaunchParameters LaunchType LicenseParameters LogTimeFormat MaxDBDMsgs "
    "MaxJobId MaxNodeCount MCSParameters MessageTimeout MetricsAuthUsers MetricsParameters MetricsType "
    "MpiParams PluginDir PowerParameters PrEpParameters PrEpPlugins PriorityCalcPeriod PriorityParameters "
    "PrioritySiteFactorParameters ProctrackType PrologFlags ReconfigFlags ResumeRate ReturnToService "
    "RoutePlugin SchedulerPort SchedulerTimeSlice SlurmctldAddr SlurmctldDebug SlurmctldHost "
    "SlurmctldHttpAuthParameters SlurmctldLogFile SlurmctldParameters SlurmctldPidFile SlurmctldPlugstack "
    "SlurmctldPort SlurmctldSyslogDebug SlurmctldTimeout SlurmdDebug SlurmdHttpAuthParameters SlurmdLogFile "
    "SlurmdParameters SlurmdPidFile SlurmdPort SlurmdSpoolDir SlurmdSyslogDebug SlurmdUser SlurmSchedLogFile "
    "SlurmSchedLogLevel SlurmUser SrunPortRange StateSaveLocation SuspendRate SwitchParameters TaskPlugin "
    "TaskPluginParam TCPTimeout TLSParameters TLSType TmpFS TreeWidth UrlParserType";

constexpr auto kCluster = std::to_array<Entry>({
    {kClusterPlumbing, none, kPlumbing},
    {"JobSubmitPlugins CliFilterPlugins", scheduling, "allot runs no plugin on a submission"},
    {"PlugStackConfig", behaviour, "allot runs no SPANK plugin"},
    {"MCSPlugin", scheduling, "allot does not keep groups of users on separate nodes", "mcs/none"},
    {"BurstBufferType", scheduling, "allot has no burst buffers", "burst_buffer/none"},
    {"NodeFeaturesPlugins", scheduling, "a node's features are fixed in allot"},
    {"FederationParameters", behaviour, "allot has no federations"},
    {"PriorityWeightAssoc PriorityWeightTRES PrioritySiteFactorPlugin", scheduling,
     "allot's priority has no such factor", "0 site_factor/none"},
    {"PriorityUsageResetPeriod", scheduling, "usage only decays in allot"},
    {"FairShareDampeningFactor", scheduling, "allot does not dampen fair share", "1"},
    {"PreemptExemptTime PreemptParameters", scheduling, "allot's preemption has no such option"},

    {"DependencyParameters", behaviour, "allot has no options for dependencies"},
    {"MaxArraySize", behaviour, "allot's own limit holds", "1001"},
    {"MaxJobCount", behaviour, "allot's own limit holds", "10000"},
    {"MaxStepCount", behaviour, "allot's own limit holds", "40000"},
    {"MaxTasksPerNode", behaviour, "allot's own limit holds", "512"},
    {"MaxBatchRequeue", behaviour, "allot's own limit holds", "5"},
    {"EnforcePartLimits", behaviour, "allot refuses a job that none of its partitions can ever run",
     "any yes 1"},
    {"DownNodes", behaviour, kByHand},
    {"FrontendName PowerAction", behaviour, "allot has no such thing"},
    {"PrivateData", behaviour, "allot has no setting that hides jobs, usage or accounts from other users"},
    {"RequeueExit RequeueExitHold", behaviour, "allot does not requeue by exit code"},
    {"InactiveLimit VSizeFactor", behaviour, kNoLimit},
    {"ResvOverRun", behaviour, "allot has no such allowance"},
    {"KillOnBadExit WaitTime JobFileAppend PropagateResourceLimitsExcept PropagatePrioProcess", behaviour,
     "the site file has no such default for jobs"},
    {"PropagateResourceLimits", behaviour, "the site file has no such default for jobs", "all"},
    {"CpuFreqDef", behaviour, "allot does not set clock rates", "unknown"},
    {"AllowSpecResourcesUsage", behaviour, "jobs cannot use cores that are set aside"},
    {"PrologSlurmctld EpilogSlurmctld SrunProlog SrunEpilog TaskProlog TaskEpilog ResvProlog ResvEpilog "
     "ResumeFailProgram UnkillableStepProgram SlurmctldPrimaryOnProg SlurmctldPrimaryOffProg",
     behaviour, kNoHook},
    {"MailProg", behaviour, "allot hands mail to sendmail; see [mail]", "/bin/mail /usr/bin/mail"},
    {"HealthCheckNodeState", behaviour, "allot checks a node in any state", "any"},
    {"HealthCheckTimeout PrologTimeout EpilogTimeout", behaviour, "command_timeout holds for all commands",
     "0 65534"},
    {"SuspendExcStates", behaviour, "allot keeps nodes on by name only"},
    {"BackupController BackupAddr", behaviour, "the site file names no standby controller"},
    {"JobCompType", behaviour, "allot keeps finished jobs in its own store only", "jobcomp/none none"},
    {"JobContainerType NamespaceType", behaviour, "the site file has no such plugin",
     "job_container/none namespace/none none"},
    {"AcctGatherEnergyType AcctGatherFilesystemType AcctGatherInterconnectType AcctGatherProfileType",
     behaviour, "allot has no such plugin",
     "acct_gather_energy/none acct_gather_filesystem/none acct_gather_interconnect/none "
     "acct_gather_profile/none"},
    {"SwitchType PowerPlugin", behaviour, "allot has no such plugin", "switch/none power/none none"},
    {"TopologyParam", behaviour, "allot has no options for switches"},
    {"TrackWCKey", behaviour, "allot has no workload keys"},
    {"UsePAM", behaviour, "allot opens no PAM session for a job"},
    {"X11Parameters ScronParameters", behaviour, "allot has no such service"},
});

// These stand at the top of slurm.conf, and also in a partition's line.
constexpr auto kClusterOrPartition = std::to_array<Entry>({
    {"DefCpuPerGPU DefMemPerGPU JobDefaults", scheduling, "allot has no defaults for each GPU"},
    {"DisableRootJobs", behaviour, "root may always submit"},
    {"OverTimeLimit", behaviour, "allot ends a job at its time limit"},
});

constexpr auto kPartition = std::to_array<Entry>({
    {"AllocNodes", scheduling, "jobs may be submitted from any host", "all"},
    {"Alternate", scheduling, "allot does not move jobs to another partition"},
    {"ExclusiveUser ExclusiveTopo", scheduling,
     "allot keeps whole nodes for jobs, and not for users or switches"},
    {"MaxCPUsPerNode MaxCPUsPerSocket", scheduling, kNoLimit},
    {"ReqResv RootOnly", scheduling, "allot has no such restriction; see allow_groups"},
    {"Hidden", behaviour, "allot lists every partition"},
    {"LLN", behaviour, "allot chooses nodes in its own way"},
    {"CpuBind", behaviour, "the site file has no default for binding"},
    {"SelectTypeParameters", behaviour, "allot gives out cores and memory in every partition",
     "cr_core_memory none"},
    {"SuspendTime SuspendTimeout ResumeTimeout PowerDownOnIdle", behaviour,
     "[power] holds for all partitions", "global 0 -1 no infinite"},
    {"Topology", behaviour, "allot has one topology", "default"},
});

constexpr auto kNode = std::to_array<Entry>({
    {"NodeAddr NodeHostname BcastAddr Port Parameters", none, kPlumbing},
    {"State", behaviour, kByHand, "unknown idle"},
    {"Reason", behaviour, kByHand},
    {"Weight", behaviour, "allot chooses nodes in its own way", "1"},
    {"CpuBind", behaviour, "the site file has no default for binding"},
    {"RestrictedCoresPerGPU", scheduling, "allot keeps no cores for GPUs"},
    {"SuspendTime", behaviour, "[power] holds for all nodes"},
    {"Topology", behaviour, "list the node under [switches]"},
});

constexpr auto kGres = std::to_array<Entry>({
    {"Count", none, kPlumbing},
    {"AutoDetect", behaviour, "list each node's gpu_devices where they are missing", "off"},
    {"Cores CPUs Links", behaviour, "allot does not know which cores or GPUs are near each other"},
    {"Flags MultipleFiles", behaviour, "allot has no such option for GPUs"},
});

constexpr auto kCgroups = std::to_array<Entry>({
    {"CgroupAutomount CgroupMountpoint CgroupPlugin CgroupSlice CgroupJobIdPaths CgroupReleaseAgentDir "
     "SystemdTimeout IgnoreSystemd IgnoreSystemdOnFailure EnableControllers EnableExtraControllers "
     "SignalChildrenProcesses ConstrainCores ConstrainDevices ConstrainRAMSpace ConstrainSwapSpace "
     "ConstrainKmemSpace AllowedKmemSpace MaxKmemPercent MinKmemSpace MinRAMSpace MemorySwappiness "
     "MaxRAMPercent MaxSwapPercent TaskAffinity AllowedDevicesFile",
     none, "allot confines jobs by itself"},
    {"AllowedRAMSpace", behaviour, "a job gets the memory that it asks for", "100 100.0%"},
    {"AllowedSwapSpace", behaviour, "a job gets the memory that it asks for", "0 0.0%"},
});

constexpr auto kSwitch = std::to_array<Entry>({{"LinkSpeed", none, "Slurm does not use it either", "1"}});

constexpr auto kAccounting = std::to_array<Entry>({
    {"GrpTRESMins GrpTRESRunMins GrpWall MaxTRESMinsPerJob MaxTRESRunMinsPerUser MaxTRESRunMinsPerAccount",
     scheduling, "allot has no budgets of time", "-1"},
    {"MaxTRESPerNode MinTRESPerJob LimitFactor UsageThreshold MinPrioThreshold", scheduling, kNoLimit},
    {"GrpJobsAccrue MaxJobsAccrue MaxJobsAccruePerUser MaxJobsAccruePerAccount", scheduling,
     "every waiting job ages in allot", "-1"},
    {"Priority", scheduling, "allot's priority has no such factor"},
    {"PreemptExemptTime", scheduling, "allot's preemption has no such option"},
    {"Coordinator", behaviour, "allot has no coordinators"},
    {"WCKeys DefaultWCKey", behaviour, "allot has no workload keys"},
    {"Comment Flags Classification Features Federation", behaviour, "the site file has no place for it"},
});

constexpr auto kReservation = std::to_array<Entry>({
    {"Licenses BurstBuffer TRES TRESPerNode Watts", scheduling, "allot reserves only whole nodes"},
    {"MaxStartDelay", scheduling, "no job may delay a reservation in allot"},
    {"QOS AllowedPartitions", scheduling, "allot's reservations are for users, groups and accounts"},
    {"Features", none, "its nodes are listed by name"},
    {"Comment", none, "the site file has no place for it"},
});

std::span<const Entry> entries_for(Subject::Kind kind) {
  using enum Subject::Kind;
  switch (kind) {
    case cluster: return kCluster;
    case cgroups: return kCgroups;
    case nodes: return kNode;
    case gres: return kGres;
    case partition: return kPartition;
    case network_switch: return kSwitch;
    case qos:
    case account:
    case member: return kAccounting;
    case reservation: return kReservation;
    case node_set: break;
  }
  return {};
}

const Entry* find(std::span<const Entry> entries, std::string_view key) {
  for (const Entry& entry : entries) {
    if (is_among(key, entry.keys, ' ')) return &entry;
  }
  return nullptr;
}

}  // namespace

Verdict verdict_on(Subject::Kind kind, const Setting& setting) {
  const std::span<const Entry> entries = entries_for(kind);
  const Entry* entry = find(entries, setting.key);
  if (entry == nullptr && (kind == Subject::Kind::cluster || kind == Subject::Kind::partition))
    entry = find(kClusterOrPartition, setting.key);
  if (entry == nullptr) return {behaviour, "allot does not know this setting; check its spelling"};
  if (setting.value.empty() || is_among(setting.value, entry->defaults, ' '))
    return {none, entry->loss == none ? entry->why : "this value is Slurm's default, or changes nothing",
            true};
  return {entry->loss, entry->why, false, entry->loss != none};
}

}  // namespace allot::slurm
